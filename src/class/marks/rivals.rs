//! Settles which submission counts for somebody who has several.

use std::collections::BTreeMap;

use super::standing::Standing;
use crate::base::{Notices, join};

/// An empty attempt gives way to the only one that has points. In any other case, the instructor must choose.
pub fn settle(standings: &mut [Standing], notices: &mut Notices) {
    let mut by_person = BTreeMap::<usize, Vec<usize>>::new();
    for (place, standing) in standings
        .iter()
        .enumerate()
        .filter(|(_, it)| it.row.is_some())
    {
        standing
            .listed
            .iter()
            .for_each(|person| by_person.entry(*person).or_default().push(place));
    }
    for (person, places) in by_person.into_iter().filter(|(_, places)| places.len() > 1) {
        let names = join(places.iter().map(|it| standings[*it].name()), ", ");
        let (empty, others): (Vec<usize>, Vec<usize>) = places
            .iter()
            .partition(|it| standings[**it].score_so_far() == Some(0.0));
        let counting = match (&others[..], &empty[..]) {
            ([only], _) | ([], [only, ..]) => Some(*only),
            _ => None,
        };
        let Some(counting) = counting else {
            places
                .iter()
                .for_each(|it| standings[*it].rivals = Some(names.clone()));
            continue;
        };
        let name = standings[counting].name().to_owned();
        for place in places.into_iter().filter(|it| *it != counting) {
            let left = standings[place].give_up(person);
            notices.warn_about(
                &left,
                format!(
                    "Has several submissions: {names}. {name} counts, since no other has a point."
                ),
            );
        }
    }
}
