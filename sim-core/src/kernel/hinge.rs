//! The row-by-row part of an interior-point method for the hinge loss.
//!
//! Each row keeps `sign * score + loss - surplus = 1` and `dual + spare = cost`, with those four
//! variables positive. At the optimum `dual * surplus` and `spare * loss` are 0; the method
//! steers both towards a falling target. Padding has a sign of 0, and so touches no coefficient.

use fearless_simd::f64x8;
use fearless_simd::prelude::*;

use super::aligned::{groups, groups_mut};
use super::{Aligned, LANES, level};

type Lanes = [f64; LANES];

/// The variables of [`LANES`] rows, and the step proposed for them.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
struct Group {
    sign: Lanes,
    dual: Lanes,
    spare: Lanes,
    surplus: Lanes,
    loss: Lanes,
    over_dual: Lanes,
    over_spare: Lanes,
    /// Until the step is complete, these hold the parts of it that do not depend on the scores.
    dual_step: Lanes,
    surplus_step: Lanes,
    loss_step: Lanes,
}

/// The variables of every row.
pub struct HingeRows {
    groups: Vec<Group>,
    /// How fast each row's dual variable falls as its margin grows.
    pub curvatures: Aligned,
    /// Each row's signed dual variable after the step, were its score to stay.
    pub pulls: Aligned,
}

/// How far the variables are from the optimum.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Gap {
    /// The sum of the products that should be 0.
    pub gap: f64,
    /// The sum of the dual variables, which tends to between one and two times the objective.
    pub duals: f64,
}

/// What a step would do.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Reach {
    /// The length at which a variable would reach 0.
    pub longest: f64,
    /// The term of the gap that is quadratic in the length.
    pub second_order: f64,
}

impl HingeRows {
    /// Starts with every product at `smoothing` times its row's cost. `costs` are negated for
    /// the negative class, and are 0 for padding.
    pub fn new(costs: &[f64], scores: &[f64], smoothing: f64) -> Self {
        let count = costs.len() / LANES;
        let mut all = vec![Group::default(); count];
        for ((group, signed), scores) in
            all.iter_mut().zip(groups(costs, count)).zip(groups(scores, count))
        {
            for lane in 0..LANES {
                let (sign, cost) = match signed[lane] {
                    0.0 => (0.0, costs[0].abs()),
                    signed => (signed.signum(), signed.abs()),
                };
                let half = 0.5 * (sign * scores[lane] - 1.0);
                let root = (smoothing * smoothing + half * half).sqrt();
                let (surplus, loss) = (smoothing + (root + half), smoothing + (root - half));
                let share = cost / (surplus + loss);
                (group.sign[lane], group.surplus[lane], group.loss[lane]) = (sign, surplus, loss);
                (group.dual[lane], group.spare[lane]) = (share * loss, share * surplus);
            }
        }
        let [curvatures, pulls] = [(); 2].map(|()| Aligned::zeros(costs.len()));
        Self { groups: all, curvatures, pulls }
    }

    /// Moves `length` along the step, forgets it, and sets the curvatures there.
    pub fn advance(&mut self, length: f64) -> Gap {
        dispatch!(level(), simd => {
            let [mut gap, mut duals] = [f64x8::splat(simd, 0.0); 2];
            let curvatures = groups_mut(&mut self.curvatures, self.groups.len());
            for (group, curvature) in self.groups.iter_mut().zip(curvatures) {
                let dual_step = load(simd, &group.dual_step) * length;
                let dual = load(simd, &group.dual) + dual_step;
                let spare = load(simd, &group.spare) - dual_step;
                let surplus = load(simd, &group.surplus) + load(simd, &group.surplus_step) * length;
                let loss = load(simd, &group.loss) + load(simd, &group.loss_step) * length;
                let over_both = (dual * spare).recip();
                let (over_dual, over_spare) = (over_both * spare, over_both * dual);
                *curvature = *(surplus * over_dual + loss * over_spare).recip();
                (group.dual, group.spare, group.surplus, group.loss) = (*dual, *spare, *surplus, *loss);
                (group.over_dual, group.over_spare) = (*over_dual, *over_spare);
                group.dual_step = [0.0; LANES];
                gap += dual * surplus + spare * loss;
                duals += dual * load(simd, &group.sign).abs();
            }
            Gap { gap: gap.reduce_sum(), duals: duals.reduce_sum() }
        })
    }

    /// Begins a step that takes every product to `target`, and sets the pulls. It corrects for
    /// `trust` times the second-order error of the step proposed before it, if there is one.
    pub fn aim(&mut self, scores: &[f64], target: f64, trust: f64) {
        dispatch!(level(), simd => {
            let count = self.groups.len();
            let inputs = groups(scores, count).iter().zip(groups(&self.curvatures, count));
            let outputs = self.groups.iter_mut().zip(groups_mut(&mut self.pulls, count));
            for ((group, pull), (score, curvature)) in outputs.zip(inputs) {
                let (sign, proposed) = (load(simd, &group.sign), load(simd, &group.dual_step) * trust);
                let surplus = (-proposed * load(simd, &group.surplus_step) + target)
                    * load(simd, &group.over_dual);
                let loss =
                    (proposed * load(simd, &group.loss_step) + target) * load(simd, &group.over_spare);
                let shortfall = surplus - loss - sign * load(simd, score) + 1.0;
                let dual_step = load(simd, curvature) * shortfall;
                *pull = *(sign * (load(simd, &group.dual) + dual_step));
                (group.dual_step, group.surplus_step, group.loss_step) = (*dual_step, *surplus, *loss);
            }
        });
    }

    /// Completes the step, given how it changes the scores.
    pub fn complete(&mut self, changes: &[f64]) -> Reach {
        dispatch!(level(), simd => {
            let count = self.groups.len();
            // The fastest relative fall of any variable. The floor keeps its inverse finite.
            let mut fall = f64x8::splat(simd, 0.5);
            let mut second_order = f64x8::splat(simd, 0.0);
            let inputs = groups(changes, count).iter().zip(groups(&self.curvatures, count));
            for (group, (change, curvature)) in self.groups.iter_mut().zip(inputs) {
                let dual_step = load(simd, &group.dual_step)
                    - load(simd, curvature) * load(simd, &group.sign) * load(simd, change);
                let dual_rise = dual_step * load(simd, &group.over_dual);
                let spare_fall = dual_step * load(simd, &group.over_spare);
                let (surplus, loss) = (load(simd, &group.surplus), load(simd, &group.loss));
                let surplus_step = load(simd, &group.surplus_step) - surplus * (dual_rise + 1.0);
                let loss_step = load(simd, &group.loss_step) + loss * (spare_fall - 1.0);
                let slack_rise = (surplus_step * loss).min_precise(loss_step * surplus) / (surplus * loss);
                fall = fall.max_precise(spare_fall.max_precise(-dual_rise.min_precise(slack_rise)));
                second_order += dual_step * (surplus_step - loss_step);
                (group.dual_step, group.surplus_step, group.loss_step) =
                    (*dual_step, *surplus_step, *loss_step);
            }
            Reach { longest: 1.0 / fall.reduce_max(), second_order: second_order.reduce_sum() }
        })
    }
}

#[inline(always)]
fn load<S: Simd>(simd: S, lanes: &Lanes) -> f64x8<S> {
    f64x8::load_array_ref(simd, lanes)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::kernel::same_on_every_level;

    proptest! {
        #![proptest_config(crate::property_config())]

        #[test]
        fn a_step_solves_the_linearised_conditions_and_stops_at_the_boundary(
            rows in prop::collection::vec((0.1..3.0_f64, any::<bool>(), -3.0..3.0_f64, -2.0..2.0_f64), 1..30),
        ) {
            let costs = Aligned::padded(rows.iter().map(|row| if row.1 { row.0 } else { -row.0 }));
            let scores = Aligned::padded(rows.iter().map(|row| row.2));
            let changes = Aligned::padded(rows.iter().map(|row| row.3));
            let (reach, variables) = same_on_every_level(|| {
                let mut rows = HingeRows::new(&costs, &scores, 0.3);
                rows.advance(0.0);
                rows.aim(&scores, 0.01, 0.0);
                let reach = rows.complete(&changes);
                let lanes = rows.groups.iter().flat_map(|it| {
                    let all = [it.sign, it.dual, it.spare, it.surplus, it.loss, it.dual_step, it.surplus_step, it.loss_step];
                    (0..LANES).map(move |lane| all.map(|values| values[lane]))
                });
                (reach, lanes.collect::<Vec<_>>())
            });
            let (mut longest, mut second_order) = (2.0_f64, 0.0);
            for (row, variables) in variables.into_iter().enumerate() {
                let [sign, dual, spare, surplus, loss, dual_step, surplus_step, loss_step] = variables;
                let errors = [
                    sign * (scores[row] + changes[row]) + loss + loss_step - surplus - surplus_step - 1.0,
                    dual * (surplus + surplus_step) + dual_step * surplus - 0.01,
                    spare * (loss + loss_step) - dual_step * loss - 0.01,
                ];
                prop_assert!(errors.iter().all(|error| error.abs() < 1e-12), "{errors:?}");
                let limits = [-dual / dual_step, spare / dual_step, -surplus / surplus_step, -loss / loss_step];
                longest = limits.into_iter().filter(|&limit| limit > 0.0).fold(longest, f64::min);
                second_order += dual_step * (surplus_step - loss_step);
            }
            prop_assert!((reach.longest - longest).abs() < 1e-12);
            prop_assert!((reach.second_order - second_order).abs() < 1e-10);
        }
    }
}
