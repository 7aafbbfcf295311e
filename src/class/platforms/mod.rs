//! Reads who handed something in from the names that learning platforms give in a bulk download.

pub mod blackboard;
mod canvas;
pub mod gradescope;
mod identity;
mod moodle;
pub mod repository;

pub use identity::{
    Arrival, DownloadPart, Identity, Platform, Receipt, Receipts, Sender, Submitter,
};

/// `None` if no platform gives such a name. `receipts` are there if the download is Gradescope's.
pub fn recognise(name: &str, is_dir: bool, receipts: Option<&Receipts>) -> Option<DownloadPart> {
    let of_gradescope = receipts
        .filter(|_| is_dir)
        .and_then(|it| gradescope::part(name, it));
    // The other two keep no folders. Canvas's names are the least telling.
    let of_file = || blackboard::part(name).or_else(|| canvas::part(name));
    of_gradescope
        .or_else(|| moodle::part(name))
        .or_else(|| (!is_dir).then(of_file)?)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_platform_s_names_give_the_id_and_the_original_name() {
        // A slash at the end marks a folder.
        for (name, label_and_original) in [
            ("sato_3143_99_lab.tar-1.gz", "sato_3143 lab.tar-1.gz"),
            ("de_vos_LATE_7_8_my_2_3_lab.zip", "de_vos_7 my_2_3_lab.zip"),
            ("佐藤_12_text.html", "佐藤_12 "),
            ("LATE_anon_a7Bc2_5_lab.zip", "anon_a7Bc2 lab.zip"),
            ("Zoé Roy_87681_assignsubmission_file/", "Zoé Roy_87681 "),
            ("Zoé Roy_87681_assignsubmission_file_/", "Zoé Roy_87681 "),
            ("a_Zoé_8_assignsubmission_file_1_2.zip", "a_Zoé_8 1_2.zip"),
            ("ada_1_2_work/", ""),
            ("ada.zip", ""),
        ] {
            let part = recognise(name.trim_end_matches('/'), name.ends_with('/'), None);
            let found = part.map(|part| format!("{} {}", part.from.label(), part.original));
            assert_eq!(found.unwrap_or_default(), label_and_original);
        }
    }

    #[test]
    fn only_canvas_s_own_mark_makes_work_late() {
        for (name, is_late) in [
            ("ada_LATE_7_8_lab.zip", true),
            ("LATE_anon_a7Bc2_5_lab.zip", true),
            ("slater_7_8_LATE_lab.zip", false),
            ("late_7_8_lab.zip", false),
        ] {
            let part = recognise(name, false, None).unwrap();
            assert_eq!(part.receipt.is_marked_late, is_late, "{name}");
        }
    }
}
