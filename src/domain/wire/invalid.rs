//! A refusal of input: which field is wrong, and what would be accepted.

use std::fmt;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Invalid {
    /// A path such as `entries[3].at`; empty when the input as a whole is at fault.
    pub field: String,
    pub message: String,
}

impl Invalid {
    pub fn new(message: impl Into<String>) -> Self {
        Self { field: String::new(), message: message.into() }
    }

    pub fn field(field: &str, message: impl Into<String>) -> Self {
        Self::new(message).within(field)
    }

    /// Places the fault inside `parent`.
    pub fn within(mut self, parent: &str) -> Self {
        let dot = if self.field.is_empty() { "" } else { "." };
        self.field = format!("{parent}{dot}{}", self.field);
        self
    }
}

impl fmt::Display for Invalid {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !self.field.is_empty() {
            write!(f, "{}: ", self.field)?;
        }
        f.write_str(&self.message)
    }
}

impl std::error::Error for Invalid {}

/// Returns an [`Invalid`] with a formatted message.
macro_rules! refuse {
    ($($message:tt)+) => { $crate::domain::refuse_field!("", $($message)+) };
}

/// The same for one field.
macro_rules! refuse_field {
    ($field:expr, $($message:tt)+) => {
        return Err($crate::domain::Invalid::field($field, format!($($message)+)).into())
    };
}

pub(crate) use {refuse, refuse_field};

/// Names the field that a result is about.
pub trait InField {
    fn in_field(self, field: &str) -> Self;
}

impl<T> InField for Result<T, Invalid> {
    fn in_field(self, field: &str) -> Self {
        self.map_err(|invalid| invalid.within(field))
    }
}

/// A user's text, quoted and kept short enough for a message.
pub fn quoted(text: &str) -> String {
    format!("`{}`", shortened(text, 80))
}

pub fn shortened(text: &str, bytes: usize) -> String {
    let end = text.floor_char_boundary(bytes);
    let dots = if end < text.len() { "…" } else { "" };
    format!("{}{dots}", &text[..end])
}
