//! The time of day, which an `EnvironmentAction` sets and a `TimeOfDayCondition` reads.

use super::Importer;
use super::code::Code;
use super::node::{Node, Read};
use super::parameters::operator;
use crate::term::quoted;

/// The names of two SDL variables. The time of day is `base + rate * time`, counted from the start of 2000.
pub struct Clock {
    /// It is `inf` until the time of day is set.
    base: String,
    rate: String,
}

const DAYS_IN_MONTH: [u32; 12] = [31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31];

impl<'a> Importer<'a, '_> {
    pub fn keep_time_of_day(&mut self, condition: &Node) {
        if self.clock.is_none() {
            let clock = Clock { base: self.import.declare("clock_base"), rate: self.import.declare("clock_rate") };
            self.declarations.push(condition.line(format!("let {} = inf * 1 s;", clock.base)));
            self.declarations.push(condition.line(format!("let {} = 0.0;", clock.rate)));
            self.clock = Some(clock);
        }
    }

    pub fn set_time_of_day(&mut self, action: &Node<'a>) -> Read<Code> {
        if self.clock.is_none() {
            return Ok(Code::new());
        }
        let environment = self.inline_or_from_catalog(action, &["Environment"])?;
        let (Some(node), Some(Clock { base, rate })) = (environment.optional("TimeOfDay"), &self.clock) else {
            return Ok(Code::new());
        };
        Ok(vec![
            node.line(format!("{rate} = {};", if node.flag("animation")? { "1.0" } else { "0.0" })),
            node.line(format!("{base} = {} s - {rate} * time;", moment(&node)?)),
        ])
    }

    /// It does not hold while no time of day has been set.
    pub fn time_of_day_condition(&self, node: &Node) -> Read<String> {
        let Some(Clock { base, rate }) = &self.clock else { return Err(node.unsupported()) };
        let difference = format!("{base} + {rate} * time - {} s", moment(node)?);
        let comparison = match operator(node)? {
            "==" => format!("abs({difference}) <= dt / 2"),
            "!=" => format!("abs({difference}) > dt / 2"),
            operator => format!("{difference} {operator} 0 s"),
        };
        Ok(format!("{base} < inf * 1 s and {comparison}"))
    }
}

fn moment(node: &Node) -> Read<f64> {
    let text = node.text("dateTime")?;
    seconds_since_2000(text.trim()).ok_or_else(|| {
        let message = format!("expected a date and a time such as \"2024-03-01T12:00:00\", found {}", quoted(&text));
        node.problem_with("dateTime", message)
    })
}

/// A time with no zone counts as UTC.
fn seconds_since_2000(text: &str) -> Option<f64> {
    let (date, time) = text.split_once('T')?;
    let (time, zone) = time.split_at(time.find(['Z', '+', '-']).unwrap_or(time.len()));
    let [hours, minutes, seconds] = time.split(':').collect::<Vec<_>>()[..] else { return None };
    let seconds = seconds.parse::<f64>().ok().filter(|seconds| (0.0..61.0).contains(seconds))?;
    let zone = match zone.replace(':', "").as_str() {
        "" | "Z" => 0,
        // The digits are hours and minutes, and the sign is that of both.
        digits => digits.parse::<i16>().ok().map(|number| number / 100 * 60 + number % 100)?,
    };
    let hours = hours.parse::<u8>().ok().filter(|hours| *hours <= 24)?;
    let minutes = minutes.parse::<u8>().ok().filter(|minutes| *minutes < 60)?;
    let minutes = f64::from(hours) * 60.0 + f64::from(minutes) - f64::from(zone);
    Some(f64::from(days_since_2000(date)?) * 86_400.0 + minutes * 60.0 + seconds)
}

fn days_since_2000(date: &str) -> Option<i32> {
    let numbers: Vec<u16> = date.split('-').map(|part| part.parse().ok()).collect::<Option<_>>()?;
    let [year, month @ 1..=12, day @ 1..=31] = numbers[..] else { return None };
    let mut lengths = DAYS_IN_MONTH;
    lengths[1] += u32::from(year % 4 == 0 && (year % 100 != 0 || year % 400 == 0));
    let month = usize::from(month) - 1;
    if u32::from(day) > lengths[month] {
        return None;
    }
    let days_before = |year: i32| (year - 1) * 365 + (year - 1) / 4 - (year - 1) / 100 + (year - 1) / 400;
    let in_the_year = lengths[..month].iter().sum::<u32>() as i32 + i32::from(day) - 1;
    Some(days_before(year.into()) - days_before(2000) + in_the_year)
}
