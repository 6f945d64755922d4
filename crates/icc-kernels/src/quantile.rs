//! Means, quantiles and orders, in which weight 2 repeats a value.

/// Which value a quantile takes if its share of the weight ends exactly between two.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "NumPy's names for the same choices")]
pub enum Interpolation {
    Lower,
    Midpoint,
}

impl Interpolation {
    fn between(self, lower: f64, higher: impl FnOnce() -> Option<f64>) -> f64 {
        match self {
            Self::Lower => lower,
            Self::Midpoint => higher().map_or(lower, |higher| lower.midpoint(higher)),
        }
    }
}

/// The quantiles at rising `shares`. Any `weights` are positive. The `values` may be reordered if
/// they have none.
///
/// # Panics
/// If there are no values.
pub fn quantiles<const N: usize>(
    values: &mut [f64],
    weights: Option<&[f64]>,
    shares: [f64; N],
    interpolation: Interpolation,
) -> [f64; N] {
    if let Some(weights) = weights {
        let mut sorted = Vec::from_iter(values.iter().copied().zip(weights.iter().copied()));
        sorted.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
        return shares
            .map(|share| sorted_quantile(&sorted, share, interpolation).expect("a value"));
    }
    // Each selection leaves the smaller values before it, and the next can skip them.
    let mut skipped = 0;
    shares.map(|share| {
        let wanted = share * values.len() as f64;
        let rank = (wanted.ceil() as usize).max(1) - 1;
        let (_, &mut value, above) =
            values[skipped..].select_nth_unstable_by(rank - skipped, f64::total_cmp);
        skipped = rank;
        match (rank + 1) as f64 == wanted {
            true => interpolation.between(value, || above.iter().copied().min_by(f64::total_cmp)),
            false => value,
        }
    })
}

/// A quantile of rising values, each with its weight, if there are any.
pub fn sorted_quantile(
    sorted: &[(f64, f64)],
    share: f64,
    interpolation: Interpolation,
) -> Option<f64> {
    let wanted = share * sorted.iter().map(|(_, weight)| weight).sum::<f64>();
    let (mut rest, mut passed) = (sorted.iter(), 0.0);
    let &(value, _) = rest.find(|(_, weight)| {
        passed += weight;
        passed >= wanted
    })?;
    Some(match passed == wanted {
        true => interpolation.between(value, || rest.next().map(|next| next.0)),
        false => value,
    })
}

/// The mean of some values, each with its weight, if they have any.
pub fn weighted_mean(values: impl Iterator<Item = (f64, f64)>) -> Option<f64> {
    let (sum, total) = values.fold((0.0, 0.0), |all, it| (all.0 + it.0 * it.1, all.1 + it.1));
    (total > 0.0).then(|| sum / total)
}

/// The places below `count`, by rising `key`. Equal keys keep their order.
pub fn order_by(count: usize, key: impl Fn(usize) -> f64) -> Vec<usize> {
    let mut order = Vec::from_iter(0..count);
    order.sort_by(|&a, &b| key(a).total_cmp(&key(b)));
    order
}

#[test]
fn a_weight_repeats_its_value() {
    for (interpolation, expected) in [
        (Interpolation::Lower, [1.0, 1.0, 3.0, 3.0, 7.0]),
        (Interpolation::Midpoint, [1.0, 2.0, 3.0, 5.0, 7.0]),
    ] {
        let of = |values: &mut [f64], weights| {
            quantiles(values, weights, [0.0, 0.25, 0.6, 0.75, 1.0], interpolation)
        };
        assert_eq!(of(&mut [3.0, 7.0, 1.0, 3.0], None), expected);
        assert_eq!(of(&mut [7.0, 3.0, 1.0], Some(&[1.0, 2.0, 1.0])), expected);
    }
}
