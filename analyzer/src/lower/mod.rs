//! Syntax trees to the intermediate form, with every drop made explicit.

mod builder;
mod c;
mod cache;
mod rust;

use std::rc::Rc;

use crate::base::id::Table;
use crate::ir::{Body, BodyId};

pub(crate) use c::{CCache, CCode, is_wholly_understood, lower as lower_c};
pub(crate) use cache::Lowered;
use rust::lower as lower_rust;

pub(crate) type Bodies = Table<BodyId, Rc<Body>>;
