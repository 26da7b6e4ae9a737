//! Range queries over entries: their bounds, their order and where a page resumes.

use std::cmp::Ordering;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::domain::{Bound, EntryId, InField, Instant, Invalid, Item, Limit, RefType, Zone};

/// The bounds of a query as the caller gave them. Where two limit the same end, both hold.
#[derive(Clone, Copy, Debug, Default)]
pub struct Bounds {
    pub from: Option<Bound>,
    pub after: Option<Bound>,
    pub to: Option<Bound>,
    pub through: Option<Bound>,
}

impl Bounds {
    pub fn are_exact(&self) -> bool {
        let bounds = [self.from, self.after, self.to, self.through];
        bounds.into_iter().flatten().all(|bound| bound.exact().is_some())
    }

    pub fn resolve(&self, zone: &Zone, clock: Instant) -> Result<std::ops::Range<i64>, Invalid> {
        let ms = |bound: Option<Bound>, field: &str, absent: i64| {
            bound.map_or(Ok(absent), |bound| Ok(bound.resolve(zone, clock)?.ms())).in_field(field)
        };
        let (first, last) = (Instant::MIN.ms(), Instant::MAX.ms());
        let start = ms(self.from, "from", first)?.max(ms(self.after, "after", first - 1)? + 1);
        let end = ms(self.to, "to", last + 1)?.min(ms(self.through, "through", last)? + 1);
        Ok(start..end)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, ToSchema)]
#[serde(rename_all = "lowercase")]
pub enum Order {
    #[default]
    Asc,
    Desc,
}

impl Order {
    /// Takes `items`, which rise, in this order.
    pub fn arrange<I: DoubleEndedIterator>(self, mut items: I) -> impl Iterator<Item = I::Item> {
        std::iter::from_fn(move || if self == Self::Asc { items.next() } else { items.next_back() })
    }

    pub fn compare<T: Ord>(self, a: &T, b: &T) -> Ordering {
        match self {
            Self::Asc => a.cmp(b),
            Self::Desc => b.cmp(a),
        }
    }
}

/// Where an item stands among entries. The order of the fields is the order of the list.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Position {
    pub at: Instant,
    /// Only in a list that spans timelines.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ref_type: Option<RefType>,
    pub id: EntryId,
    /// Tells apart two occurrences of one entry when one was moved onto the other.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub recurrence_id: Option<Instant>,
    /// Tells apart two days of a schedule item that one flight east passed together.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub day: Option<i64>,
}

impl Position {
    pub fn new(at: Instant, id: EntryId) -> Self {
        Self { at, ref_type: None, id, recurrence_id: None, day: None }
    }
}

/// One page's worth of a range query.
#[derive(Clone, Debug)]
pub struct Range {
    /// Milliseconds since 1970.
    pub span: std::ops::Range<i64>,
    pub order: Order,
    pub limit: Limit,
    /// The last item of the page before. Its instant is always an end of `span`, or it is absent.
    pub resume: Option<Position>,
    /// Only what has an end, later than this millisecond.
    pub open_at: Option<i64>,
}

impl Range {
    pub fn new(
        span: std::ops::Range<i64>,
        order: Order,
        limit: Limit,
        last: Option<Position>,
    ) -> Self {
        let span = match (&last, order) {
            (None, _) => span,
            (Some(last), Order::Asc) => span.start.max(last.at.ms())..span.end,
            (Some(last), Order::Desc) => span.start..span.end.min(last.at.ms() + 1),
        };
        let resume = last.filter(|last| span.contains(&last.at.ms()));
        Self { span, order, limit, resume, open_at: None }
    }

    /// For an overlapping query of `span`: what began before it and has not ended.
    pub fn still_open(
        span: &std::ops::Range<i64>,
        order: Order,
        limit: Limit,
        last: Option<Position>,
    ) -> Option<Self> {
        let earlier = Self::new(Instant::ALL.start..span.start, order, limit, last);
        (!span.is_empty() && !earlier.span.is_empty())
            .then_some(Self { open_at: Some(span.start), ..earlier })
    }

    pub fn includes(&self, position: &Position, end: Option<Instant>) -> bool {
        self.span.contains(&position.at.ms()) && self.follows_cursor(position) && self.is_open(end)
    }

    pub fn follows_cursor(&self, position: &Position) -> bool {
        self.resume.as_ref().is_none_or(|last| self.order.compare(position, last).is_gt())
    }

    pub fn is_open(&self, end: Option<Instant>) -> bool {
        self.open_at.is_none_or(|ms| end.is_some_and(|end| end.ms() > ms))
    }

    /// What a query that spans timelines asks of one of them.
    pub fn within(&self, ref_type: &RefType) -> Self {
        let Some(last) = &self.resume else { return self.clone() };
        let mut span = self.span.clone();
        let resume = match self.order.compare(&Some(ref_type), &last.ref_type.as_ref()) {
            Ordering::Equal => Some(Position { ref_type: None, ..last.clone() }),
            Ordering::Greater => None,
            Ordering::Less => {
                // This timeline's entries at the cursor's instant were on earlier pages.
                match self.order {
                    Order::Asc => span.start += 1,
                    Order::Desc => span.end -= 1,
                }
                None
            }
        };
        Self { span, resume, ..*self }
    }

    /// Puts items from several sources in order, and keeps those that a page can need.
    pub fn merge(&self, items: &mut Vec<Item<Position>>) {
        items.sort_by(|a, b| self.order.compare(&a.position, &b.position));
        items.truncate(self.limit.to_fetch().into());
    }
}
