//! The critical-difference diagram of Demšar (2006).

use std::ops::Range;

use super::font;
use super::scene::{Anchor, Scene};
use super::style::{BLUE, GREY, LEADING, Pen, RULE, SMALL_TEXT, TEXT, WIDTH};

const NAME_WIDTH: f64 = 112.0;

/// Methods along an axis of mean rank, with bars that join those too close to tell apart.
pub fn diagram(methods: &[(String, f64)], critical_difference: f64) -> Scene {
    let mut methods = methods.to_vec();
    methods.sort_by(|left, right| left.1.total_cmp(&right.1));
    let ranks: Vec<f64> = methods.iter().map(|method| method.1).collect();
    let names: Vec<_> =
        methods.iter().map(|it| font::wrap(&it.0, SMALL_TEXT, NAME_WIDTH)).collect();
    let (count, on_left) = (methods.len(), methods.len().div_ceil(2));
    let widest = |names: &[Vec<String>]| font::widest(names.iter().flatten(), SMALL_TEXT);
    let length = (WIDTH - widest(&names[..on_left]) - widest(&names[on_left..]) - 56.0).min(300.0);
    let unit = length / (count - 1) as f64;
    let x = |rank: f64| (rank - 1.0) * unit;

    let mut scene = Scene::default();
    scene.line([[0.0, 0.0], [length, 0.0]], RULE);
    for rank in (1..=count).step_by((12.0 / unit).ceil() as usize) {
        scene.line([[x(rank as f64), 0.0], [x(rank as f64), -3.0]], RULE);
        scene.text(&rank.to_string(), [x(rank as f64), -8.5], SMALL_TEXT, Anchor::Middle);
    }
    scene.text("Mean rank", [-10.0, -8.5], TEXT, Anchor::End);
    let reach = (critical_difference * unit).min(length);
    scene.line([[0.0, -22.0], [reach, -22.0]], RULE);
    for end in [0.0, critical_difference * unit].into_iter().filter(|&end| end <= length) {
        scene.line([[end, -24.5], [end, -19.5]], RULE);
    }
    let label = format!("Critical difference {critical_difference:.2}");
    scene.text(&label, [0.0, -31.0], TEXT, Anchor::Start);

    let groups = groups(&ranks, critical_difference);
    let lines = names.iter().map(Vec::len).max().unwrap_or(1);
    let (first, step) = (14.0 + 5.0 * groups.len() as f64, 3.0 + LEADING * lines as f64);
    for (index, (name, &rank)) in names.iter().zip(&ranks).enumerate() {
        let (row, end, outwards, [outer, inner]) = match index < on_left {
            true => (index, -25.0, -1.0, [Anchor::End, Anchor::Start]),
            false => (count - 1 - index, length + 25.0, 1.0, [Anchor::Start, Anchor::End]),
        };
        let y = first + step * row as f64;
        scene.line([[x(rank), 0.0], [x(rank), y], [end, y]], Pen::solid(GREY, 0.6));
        scene.lines(name, [end + 3.0 * outwards, y], SMALL_TEXT, outer);
        scene.text(&format!("{rank:.2}"), [end - outwards, y - 4.5], SMALL_TEXT, inner).colour =
            GREY;
    }
    for (index, group) in groups.iter().enumerate() {
        let y = 7.0 + 5.0 * index as f64;
        let ends = [[x(ranks[group.start]) - 2.0, y], [x(ranks[group.end - 1]) + 2.0, y]];
        scene.line(ends, Pen::solid(BLUE, 2.2));
    }
    scene
}

/// The longest runs of ascending ranks that span less than the critical difference.
fn groups(ranks: &[f64], critical_difference: f64) -> Vec<Range<usize>> {
    let mut runs: Vec<Range<usize>> = (0..ranks.len())
        .map(|start| start..ranks.partition_point(|rank| rank - ranks[start] < critical_difference))
        .collect();
    runs.dedup_by_key(|run| run.end);
    runs.retain(|run| run.len() > 1);
    runs
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn bars_join_only_the_longest_runs() {
        assert_eq!(groups(&[1.0, 1.5, 2.0, 2.6, 5.0], 1.2), [0..3, 1..4]);
    }
}
