//! Every lock-free protocol, one to a file. They import only `sync` and each other, and deal in plain words, so that
//! `loom_tests` can check these very files. A comment such as `// pair A` marks an access that a model weakens.

pub mod age;
pub mod bias;
pub mod hash_table;
pub mod items;
pub mod run_state;
pub mod safepoint;
pub mod seqlock;
pub mod split;
pub mod version;
pub mod word;
