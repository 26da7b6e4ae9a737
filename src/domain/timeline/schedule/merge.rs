//! Puts the occurrences of many items in one order, and works out only as many as are taken.

use std::{
    cmp::Ordering,
    collections::{BinaryHeap, binary_heap::PeekMut},
    iter, mem,
};

use super::placement::Placed;
use crate::domain::{Order, Position};

pub struct Occurrence<'a> {
    pub position: Position,
    pub placed: Placed<'a>,
}

/// Each of `lists` is in `order`.
pub fn merge<'a, I: Iterator<Item = Occurrence<'a>>>(
    lists: impl Iterator<Item = I>,
    order: Order,
) -> impl Iterator<Item = Placed<'a>> {
    let mut next: BinaryHeap<_> = lists.filter_map(|it| Next::of(Box::new(it), order)).collect();
    iter::from_fn(move || {
        let mut top = next.peek_mut()?;
        let first = match top.rest.next() {
            Some(following) => mem::replace(&mut top.first, following),
            None => PeekMut::pop(top).first,
        };
        Some(first.placed)
    })
}

/// What is left of one item's occurrences. The greatest is the one that comes first.
struct Next<'a, I> {
    first: Occurrence<'a>,
    rest: Box<I>,
    order: Order,
}

impl<'a, I: Iterator<Item = Occurrence<'a>>> Next<'a, I> {
    fn of(mut rest: Box<I>, order: Order) -> Option<Self> {
        Some(Self { first: rest.next()?, rest, order })
    }
}

impl<I> Ord for Next<'_, I> {
    fn cmp(&self, other: &Self) -> Ordering {
        self.order.compare(&other.first.position, &self.first.position)
    }
}

impl<I> PartialOrd for Next<'_, I> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl<I> PartialEq for Next<'_, I> {
    fn eq(&self, other: &Self) -> bool {
        self.first.position == other.first.position
    }
}

impl<I> Eq for Next<'_, I> {}
