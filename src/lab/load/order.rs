//! Puts things after what they depend on, and finds the cycles that prevent it.

/// `needs[i]` lists what `i` depends on. Returns an order and the cycles, each of which starts and ends with
/// the same item. The order passes over the need that closes a cycle.
pub fn dependencies_first(needs: &[Vec<usize>]) -> (Vec<usize>, Vec<Vec<usize>>) {
    let mut order = Vec::new();
    let mut cycles = Vec::new();
    let mut placed = vec![false; needs.len()];
    for start in 0..needs.len() {
        let mut trail = vec![start];
        while let Some(&item) = trail.last() {
            let mut unmet = needs[item].iter().filter(|need| !placed[**need]);
            if let Some(need) = unmet.clone().find(|need| !trail.contains(need)) {
                trail.push(*need);
                continue;
            }
            // Any need that is still unmet is on the trail, and so closes a cycle.
            let on_trail = |need: &usize| trail.iter().position(|earlier| earlier == need);
            if let Some(first) = unmet.find_map(on_trail) {
                cycles.push([&trail[first..], &[trail[first]]].concat());
            }
            if !placed[item] {
                placed[item] = true;
                order.push(item);
            }
            trail.pop();
        }
    }
    (order, cycles)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn needs_come_first() {
        assert_eq!(
            dependencies_first(&[vec![2], vec![], vec![1]]),
            (vec![1, 2, 0], vec![])
        );
    }

    #[test]
    fn every_cycle_is_found_and_everything_is_still_placed() {
        let (order, cycles) = dependencies_first(&[vec![1], vec![2], vec![1], vec![3]]);
        assert_eq!(
            (order, cycles),
            (vec![2, 1, 0, 3], vec![vec![1, 2, 1], vec![3, 3]])
        );
    }
}
