//! The ISO calendar of weeks.

use super::date::Date;
use crate::ops::native::prelude::*;

class! {
    /// The year, week and weekday of a date in the ISO calendar.
    static WEEK_DATE = "datetime.IsoCalendarDate", bases [classes::TUPLE], members [METHODS];
}

/// The year, the week and the weekday. A week belongs to the year of its Thursday.
pub fn fields(date: Date) -> Result<[i32; 3]> {
    let thursday = Date::from_ordinal((date.ordinal() - date.weekday() + 3).into())?;
    Ok([thursday.year.into(), (thursday.day_of_year() - 1) / 7 + 1, date.weekday() + 1])
}

pub fn new(t: &Thread, fields: [i32; 3]) -> Result<Gc<Tuple>> {
    Tuple::new_as(t, WEEK_DATE.get(t), &fields.map(|field| Value::small(field.into())))
}

methods! { METHODS:
    fn __new__(t, class: Value, year: i32, week: i32, weekday: i32) -> Result<Gc<Tuple>> { new(t, [year, week, weekday]) }
    get fn year(t, this: Gc<Tuple>) -> Option<Value> { this.get_signed(0) }
    get fn week(t, this: Gc<Tuple>) -> Option<Value> { this.get_signed(1) }
    get fn weekday(t, this: Gc<Tuple>) -> Option<Value> { this.get_signed(2) }

    fn __repr__(t, this: Gc<Tuple>) -> String {
        let [year, week, weekday] = [0, 1, 2].map(|at| this.get_signed(at).and_then(Value::as_small).unwrap_or(0));
        format!("{}(year={year}, week={week}, weekday={weekday})", WEEK_DATE.name)
    }

    fn __reduce__(t, this: Gc<Tuple>) -> (Gc<Type>, (Gc<Tuple>,)) {
        (t.class_of::<Tuple>(), (Tuple::new(t, this.items()),))
    }
}
