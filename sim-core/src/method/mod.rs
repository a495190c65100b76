//! Methods by name: what turns `{ kind = "smote", k = 3 }` into something that runs.
//!
//! A method's parameter type is the only place where its names, defaults, ranges and
//! documentation are written. Parsing, identity and the list of methods derive from it.

mod invalid;
mod registry;
mod schema;
mod spec;
mod tune;

pub use invalid::Invalid;
pub(crate) use registry::family;
pub use registry::{Entry, Family, Member, Method, Parameters};
pub use schema::{Description, Parameter, hint, nearest, parse, same_name};
pub use spec::{Spec, Versions};
pub use tune::{MAX_CANDIDATES, TUNE, first_candidate};
