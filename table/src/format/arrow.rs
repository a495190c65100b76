//! The values of Arrow's arrays as fields.

use arrow_array::cast::AsArray;
use arrow_array::types::{
    Decimal32Type, Decimal64Type, Decimal128Type, Decimal256Type, Float16Type, Float32Type,
    Float64Type,
};
use arrow_array::{Array, downcast_integer_array, downcast_temporal_array};
use arrow_schema::DataType;

use crate::number::ticks_a_second;
use crate::record::{Field, Record};

/// Adds the value at a position to a record.
pub type Reader<'a> = Box<dyn Fn(usize, &mut Record) + 'a>;

/// `None` for a type whose values are not single numbers, dates or texts. A duration is its seconds.
pub fn reader(array: &dyn Array) -> Option<Reader<'_>> {
    fn texts<'a, T: AsRef<str>>(text_at: impl Fn(usize) -> T + 'a) -> Reader<'a> {
        Box::new(move |row, record| record.push_text(text_at(row).as_ref()))
    }
    fn numbers<'a>(value_at: impl Fn(usize) -> f64 + 'a) -> Reader<'a> {
        Box::new(move |row, record| record.push(Field::Number(value_at(row))))
    }
    let push: Reader = downcast_integer_array!(
        array => Box::new(|row, record| match array.value(row) as f64 {
            value if value.abs() < 1e15 => record.push(Field::Number(value)),
            // A long identifier is written again with all its digits.
            _ => record.push_text(&array.value(row).to_string()),
        }),
        DataType::Float64 => numbers(|row| array.as_primitive::<Float64Type>().value(row)),
        DataType::Float32 => numbers(|row| array.as_primitive::<Float32Type>().value(row).into()),
        DataType::Float16 => numbers(|row| array.as_primitive::<Float16Type>().value(row).into()),
        DataType::Decimal32(..) => texts(|row| array.as_primitive::<Decimal32Type>().value_as_string(row)),
        DataType::Decimal64(..) => texts(|row| array.as_primitive::<Decimal64Type>().value_as_string(row)),
        DataType::Decimal128(..) => texts(|row| array.as_primitive::<Decimal128Type>().value_as_string(row)),
        DataType::Decimal256(..) => texts(|row| array.as_primitive::<Decimal256Type>().value_as_string(row)),
        DataType::Boolean => texts(|row| if array.as_boolean().value(row) { "TRUE" } else { "FALSE" }),
        DataType::Utf8 => texts(|row| array.as_string::<i32>().value(row)),
        DataType::LargeUtf8 => texts(|row| array.as_string::<i64>().value(row)),
        DataType::Utf8View => texts(|row| array.as_string_view().value(row)),
        DataType::Duration(unit) => {
            let ticks = array.to_data();
            numbers(move |row| ticks.buffer::<i64>(0)[row] as f64 / ticks_a_second(*unit))
        }
        DataType::Null => texts(|_| ""),
        DataType::Dictionary(..) => {
            let dictionary = array.as_any_dictionary();
            let level = reader(dictionary.values())?;
            // A dictionary without values has only nulls, and no keys to normalise.
            let keys = if dictionary.values().is_empty() { Vec::new() } else { dictionary.normalized_keys() };
            Box::new(move |row, record| level(keys[row], record))
        }
        _ => downcast_temporal_array!(
            array => texts(|row| match (array.value_as_datetime(row), array.value_as_time(row)) {
                (Some(moment), _) => moment.to_string().trim_end_matches(" 00:00:00").to_owned(),
                (None, time) => time.map(|time| time.to_string()).unwrap_or_default(),
            }),
            _ => return None,
        ),
    );
    Some(Box::new(move |row, record| match array.is_valid(row) {
        true => push(row, record),
        false => record.push(Field::EMPTY),
    }))
}
