//! What a write that leaves the clock alone does to one timeline's deliveries. It compares the timeline
//! before and after: what has come to lie behind the clock is reached, and what has left it is withdrawn.

mod entries;
mod items;
mod sides;

pub use self::sides::{Contents, Edit, EditedPart};
use super::{
    found::Found,
    waiting::{Fate, Waiting},
};

/// What becomes of each of the timeline's `rows`, in their order.
pub fn fates(edit: &Edit, rows: &[Waiting]) -> serde_json::Result<Vec<Fate>> {
    let mut fates: Vec<_> = rows.iter().map(|_| Fate::Untouched).collect();
    let (of_items, of_entries): (Vec<_>, Vec<_>) =
        rows.iter().zip(&mut fates).partition(|(row, _)| row.subject.date.is_some());
    if edit.part != EditedPart::Entry {
        for (row, fate) in of_items {
            *fate = items::fate(edit, row);
        }
    }
    if edit.part != EditedPart::Items {
        entries::set_fates(edit, of_entries)?;
    }
    Ok(fates)
}

/// Adds to `found` those occurrences which the edit has put behind the clock that are to have a row.
pub fn add_reached(edit: &Edit, found: &mut Found) -> serde_json::Result<()> {
    items::add_reached(edit, found);
    entries::add_reached(edit, found)
}
