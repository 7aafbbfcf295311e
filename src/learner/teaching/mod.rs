//! What a learner reads: lessons, hints, takeaways and model answers.

pub mod coach;
pub mod lesson;
pub mod model_answer;
