//! Where a read may come from, and where it did.

/// Whether a read may use the cache.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Freshness {
    Cached,
    FromPostgres,
}

/// Where a read came from. A reply made of several reads takes the last of these among them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, strum::IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum Source {
    Hit,
    Miss,
    Bypass,
    /// A hit while Postgres is unreachable, which the promise does not cover.
    Unverified,
}

impl Source {
    /// Counts one more read towards a reply's source, and gives its value.
    pub fn add<T>(&mut self, read: Read<T>) -> T {
        *self = read.source.max(*self);
        read.value
    }
}

#[derive(Clone, Debug)]
pub struct Read<T> {
    pub value: T,
    pub source: Source,
}

impl<T> Read<T> {
    pub fn map<U>(self, convert: impl FnOnce(T) -> U) -> Read<U> {
        Read { value: convert(self.value), source: self.source }
    }
}
