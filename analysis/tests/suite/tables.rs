//! Names stay text in every format.

use skewlab_analysis::Table;
use skewlab_analysis::table::Style;

fn table() -> Table {
    let mut table = Table::default();
    table.add(
        "name",
        Style::Plain,
        ["=1+1", "<b>a|b</b>", "[$x_1$] \\input{y} 5%", "a\n\u{1b}[2Jb"],
    );
    table.add("mean", Style::Fixed(2), [-0.5, 0.25, f64::NAN, 1.0]);
    table.add("mean_mcse", Style::Error(2), [0.1, 0.001, f64::NAN, f64::NAN]);
    table
}

#[test]
fn csv_guards_formulas_and_keeps_negative_numbers() {
    let text = String::from_utf8(table().csv()).unwrap();
    assert!(text.starts_with("name,mean,mean_mcse\n'=1+1,-0.5,0.1\n<b>a|b</b>,0.25,0.001\n"));
}

#[test]
fn markdown_has_no_markup_of_the_users() {
    let expected = r"| name | mean |
|---|--:|
| =1+1 | -0.50 (0.10) |
| &lt;b&gt;a\|b&lt;/b&gt; | 0.25 (&lt;0.01) |
| \[\$x\_1\$\] \\input{y} 5% |  |
| a  \[2Jb | 1.00 |
";
    assert_eq!(table().markdown(), expected);
}

#[test]
fn latex_has_no_commands_of_the_users() {
    let expected = r"\begin{tabular}{lr}
\toprule
name & mean \\
\midrule
=1+1 & $-$0.50 (0.10) \\
\textless{}b\textgreater{}a\textbar{}b\textless{}/b\textgreater{} & 0.25 (\textless{}0.01) \\
{[}\$x\_1\$] \textbackslash{}input\{y\} 5\% &  \\
a  {[}2Jb & 1.00 \\
\bottomrule
\end{tabular}
";
    assert_eq!(table().latex(), expected);
}

#[test]
fn a_terminal_gets_no_control_characters() {
    let text = table().terminal();
    assert_eq!(text.lines().count(), 6);
    assert!(!text.contains('\u{1b}'));
}
