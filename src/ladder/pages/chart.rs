//! A team's rating over the term: each version's rating, at the time of its upload.

use maud::{Markup, html};

use crate::ladder::field::ANCHOR_RATING;

const WIDTH: f64 = 640.0;
const HEIGHT: f64 = 190.0;
/// Room for the labels.
const MARGIN: f64 = 36.0;

pub struct Point {
    pub number: u32,
    pub time: i64,
    pub rating: f64,
}

/// The points are in order of time. `dates` are those of the first and the last.
pub fn rating_chart(points: &[Point], dates: [String; 2]) -> Markup {
    let [first, .., last] = points else { return Markup::default() };
    let ratings = || points.iter().map(|point| point.rating).chain([ANCHOR_RATING]);
    let low = ratings().fold(f64::MAX, f64::min);
    let high = ratings().fold(low + 100.0, f64::max);
    let y =
        |rating: f64| (MARGIN + (high - rating) / (high - low) * (HEIGHT - 2.4 * MARGIN)).round();
    // Half by time and half by number, so that the uploads of one evening stay apart.
    let x = |at: usize| {
        let by_time =
            (points[at].time - first.time) as f64 / (last.time - first.time).max(1) as f64;
        let by_number = at as f64 / (points.len() - 1) as f64;
        (2.0 * MARGIN + (by_time + by_number) / 2.0 * (WIDTH - 3.5 * MARGIN)).round()
    };
    let corners = points.iter().enumerate().map(|(at, it)| format!("{},{}", x(at), y(it.rating)));
    let label = "The rating of each version over time. The table below has the same numbers.";
    html! {
        svg.rating-chart viewBox={ "0 0 " (WIDTH) " " (HEIGHT) } role="img" aria-label=(label) {
            line x1=(1.5 * MARGIN) x2=(WIDTH) y1=(y(ANCHOR_RATING)) y2=(y(ANCHOR_RATING)) {}
            text x="0" y=(y(ANCHOR_RATING) + 4.0) { (ANCHOR_RATING) }
            polyline points=(Vec::from_iter(corners).join(" ")) {}
            @for (at, point) in points.iter().enumerate() {
                @let text = format!("v{}: {:.0}", point.number, point.rating);
                circle cx=(x(at)) cy=(y(point.rating)) r="4" { title { (text) } }
                @if points.len() <= 6 || at + 1 == points.len() {
                    text x=(x(at)) y=(y(point.rating) - 10.0) text-anchor="middle" { (text) }
                }
            }
            text x=(1.5 * MARGIN) y=(HEIGHT - 6.0) { (dates[0]) }
            text x=(WIDTH) y=(HEIGHT - 6.0) text-anchor="end" { (dates[1]) }
        }
    }
}
