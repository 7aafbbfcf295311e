//! Why a failure may come from the stand-in, where the learner had a real provider.

use crate::scenario::commands::job::Job;
use crate::terraform::output;

pub fn of_stand_in(job: &Job) -> Option<String> {
    let playing = job.site().playing.as_ref()?;
    let printed = job.process().output();
    if output::refuses_a_value(&job.text())
        && let Some(name) = playing.stand_in.undescribed_in(&printed)
    {
        return Some(tr!(
            "The stand-in provider only guesses the values of {name}, and the work could not use one. The course can describe that type in a profile.",
            name
        ));
    }
    let mut roles = playing.roles_behind(&printed).into_iter();
    let role = roles.find(|it| it.has_next || !it.is_conclusive)?;
    job.was_refused_by_schema().then(|| tr!(
        "The stand-in knows the provider {name} as it is in {version}, and the release that the work asks for may take what that one refuses. Mend the code if it is wrong, or have the course add a pack of that release.",
        name = role.provider,
        version = role.version
    ))
}
