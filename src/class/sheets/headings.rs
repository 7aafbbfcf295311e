//! What columns are called, with only their letters and digits, and no accents. Moodle's headings are here in
//! English, French and Japanese.

pub type Headings = &'static [&'static str];

pub const NAME: Headings = &[
    "name",
    "student",
    "studentname",
    "learner",
    "fullname",
    "nom",
    "nomcomplet",
    "氏名",
    "名前",
    "フルネーム",
];
pub const LAST_NAME: Headings = &["lastname", "surname", "nomdefamille", "姓"];
pub const FIRST_NAME: Headings = &["firstname", "givenname", "prenom", "名"];
pub const SECTION: Headings = &["section", "sections", "sectionname", "セクション"];
pub const GROUP: Headings = &[
    "group",
    "groupname",
    "team",
    "teamname",
    "groupe",
    "グループ",
];
pub const EMAIL: Headings = &[
    "email",
    "emailaddress",
    "adressedecourriel",
    "メールアドレス",
];
pub const SUBMISSION: Headings = &[
    "submission",
    "folder",
    "repo",
    "repository",
    "studentrepositoryname",
];
pub const ADDRESS: Headings = &[
    "url",
    "repourl",
    "repositoryurl",
    "studentrepositoryurl",
    "giturl",
    "cloneurl",
];
pub const CANVAS_ID: Headings = &["id", "canvasid", "canvasuserid"];
pub const PARTICIPANT: Headings = &["participant", "identifier", "identifiant", "id"];
pub const LEARNER_ID: &str = "learnerid";
/// Whatever else tells one person from all others.
pub const OTHER_IDS: Headings = &[
    LEARNER_ID,
    "sisuserid",
    "sisloginid",
    "integrationid",
    "sid",
    "studentid",
    "userid",
    "idnumber",
    "login",
    "loginid",
    "username",
    "github",
    "githubusername",
    "githubid",
    "githubhandle",
    "githublogin",
    "netid",
    "studentnumber",
    "学籍番号",
    "rosteridentifier",
];
pub const CANVAS_ROOT: Headings = &["rootaccount"];

pub const STATUS: Headings = &["status", "statut", "ステータス"];
pub const SUBMITTED: Headings = &[
    "submitted",
    "submittedat",
    "submissiontime",
    "lastmodifiedsubmission",
    "dernieremodificationtravailremis",
    "最終更新日時提出",
];
pub const DEADLINE: Headings = &[
    "deadline",
    "extension",
    "extendeduntil",
    "datelimite",
    "締切",
    "締め切り",
];
pub const DUE: Headings = &[
    "duedate",
    "due",
    "datederemise",
    "終了日時",
    "期限",
    "提出期限",
];
pub const GRADE: Headings = &["grade", "note", "評点"];
pub const MAXIMUM: Headings = &["maximumgrade", "maximum", "notemaximale", "最大評点"];
pub const SCALE: Headings = &["scale", "bareme", "評価尺度"];
pub const CHANGEABLE: Headings = &[
    "gradecanbechanged",
    "lanotepeutetremodifiee",
    "評定は変更可能です",
    "評点変更可",
];
pub const FEEDBACK: Headings = &[
    "feedbackcomments",
    "feedbackparcommentaires",
    "フィードバックコメント",
];

/// The columns that say who a row is about.
pub const IDENTITY: [Headings; 11] = [
    NAME,
    LAST_NAME,
    FIRST_NAME,
    SECTION,
    GROUP,
    EMAIL,
    SUBMISSION,
    CANVAS_ID,
    PARTICIPANT,
    OTHER_IDS,
    CANVAS_ROOT,
];
