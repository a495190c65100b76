//! Tables for people. Whatever a name holds, it stays text.

use comfy_table::CellAlignment;

use super::{Shown, Table, spans};

impl Table {
    /// Aligned columns under a rule.
    pub fn terminal(&self) -> String {
        let shown = self.shown();
        let mut table = comfy_table::Table::new();
        table.load_preset(comfy_table::presets::NOTHING);
        table.set_style(comfy_table::TableComponent::HeaderLines, '─');
        table.set_header(shown.iter().map(|column| &column.name));
        table.add_rows((0..self.rows()).map(|row| shown.iter().map(move |it| &it.texts[row])));
        for (column, shown) in table.column_iter_mut().zip(&shown) {
            if shown.numeric {
                column.set_cell_alignment(CellAlignment::Right);
            }
        }
        table.trim_fmt() + "\n"
    }

    /// A pipe table.
    pub fn markdown(&self) -> String {
        let shown = self.shown();
        let mut lines: Vec<String> = self
            .lines(&shown, |text, _| markdown(text), " | ")
            .map(|it| format!("| {it} |\n"))
            .collect();
        let rules: String =
            shown.iter().map(|it| if it.numeric { "--:|" } else { "---|" }).collect();
        lines.insert(1, format!("|{rules}\n"));
        lines.concat()
    }

    /// A `tabular` for the booktabs package.
    pub fn latex(&self) -> String {
        let shown = self.shown();
        let columns: String = shown.iter().map(|it| if it.numeric { 'r' } else { 'l' }).collect();
        let mut lines: Vec<String> =
            self.lines(&shown, latex, " & ").map(|line| line + " \\\\\n").collect();
        lines.insert(1, "\\midrule\n".to_owned());
        if let Some(spans) = spans(&shown) {
            lines.insert(0, latex_headings(&spans));
        }
        let body = lines.concat();
        format!(
            "\\begin{{tabular}}{{{columns}}}\n\\toprule\n{body}\\bottomrule\n\\end{{tabular}}\n"
        )
    }

    /// The header and then each row. `escape` is told whether its text is a number.
    fn lines(
        &self,
        shown: &[Shown],
        escape: fn(&str, bool) -> String,
        separator: &str,
    ) -> impl Iterator<Item = String> {
        (0..=self.rows()).map(move |line| {
            let entry = |column: &Shown| match line.checked_sub(1) {
                None => escape(&column.name, false),
                Some(row) => escape(&column.texts[row], column.numeric),
            };
            shown.iter().map(entry).collect::<Vec<_>>().join(separator)
        })
    }
}

fn markdown(text: &str) -> String {
    let mut escaped = String::new();
    for character in text.chars() {
        match character {
            '<' => escaped += "&lt;",
            '>' => escaped += "&gt;",
            '&' => escaped += "&amp;",
            '\\' | '`' | '*' | '_' | '[' | ']' | '|' | '~' | '$' | '^' => {
                escaped.extend(['\\', character])
            }
            _ => escaped.push(character),
        }
    }
    escaped
}

fn latex_headings(spans: &[(&str, usize)]) -> String {
    let (mut headings, mut rules, mut last) = (Vec::new(), String::new(), 0);
    for &(heading, count) in spans {
        headings.push(format!("\\multicolumn{{{count}}}{{c}}{{{}}}", latex(heading, false)));
        if !heading.is_empty() {
            rules += &format!("\\cmidrule(lr){{{}-{}}}", last + 1, last + count);
        }
        last += count;
    }
    format!("{} \\\\\n{rules}\n", headings.join(" & "))
}

fn latex(text: &str, numeric: bool) -> String {
    let mut escaped = String::new();
    for character in text.chars() {
        match character {
            '&' | '%' | '$' | '#' | '_' | '{' | '}' => escaped.extend(['\\', character]),
            // At the start of a row these would be arguments of the `\\` before them.
            '[' | '*' => escaped.extend(['{', character, '}']),
            '\\' => escaped += "\\textbackslash{}",
            '~' => escaped += "\\textasciitilde{}",
            '^' => escaped += "\\textasciicircum{}",
            '<' => escaped += "\\textless{}",
            '>' => escaped += "\\textgreater{}",
            '|' => escaped += "\\textbar{}",
            '†' => escaped += "\\dag{}",
            '‡' => escaped += "\\ddag{}",
            '-' if numeric => escaped += "$-$",
            '-' if escaped.ends_with('-') => escaped += "{}-",
            _ => escaped.push(character),
        }
    }
    escaped
}
