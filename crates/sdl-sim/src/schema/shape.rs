//! How an object is drawn. A type gives shapes, so that the viewer knows no model.

use ecow::EcoString;

use crate::Vec3;

/// One part of an object's picture. Its points are in the world's coordinates, and its colours are those of CSS.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Shape {
    /// What kind of figure it is.
    pub outline: Outline,
    /// The points that the outline goes through or is placed by.
    pub points: Vec<Vec3>,
    /// The colour of its inside, or empty.
    pub fill: EcoString,
    /// The colour of its edge, or empty.
    pub stroke: EcoString,
    /// Its caption, or empty.
    pub text: EcoString,
    /// Whether its edge is dashed.
    pub is_dashed: bool,
    /// Whether it belongs to the background.
    pub is_scenery: bool,
}

/// The kind of figure that a [`Shape`] is.
#[derive(Clone, Debug, PartialEq)]
pub enum Outline {
    /// Its points are the middles of its rear and of its front.
    Box {
        /// In metres.
        width: f64,
        /// In metres.
        height: f64,
    },
    /// A polygon.
    Area,
    /// A line through the points.
    Line {
        /// In metres. With 0 it is thin at every zoom.
        width: f64,
    },
    /// A zigzag between two points.
    Spring,
    /// An SVG path in pixels, around one point.
    Symbol(EcoString),
}

impl Shape {
    /// A box at its true length, width and height, as a `Perceivable` is drawn by default.
    pub fn cuboid(centre: Vec3, heading: f64, size: Vec3) -> Self {
        let (sin, cos) = libm::sincos(heading);
        let half = Vec3::new(cos, sin, 0.0) * (size.x.abs() / 2.0);
        Self::new(Outline::Box { width: size.y.abs(), height: size.z.abs() }, vec![centre - half, centre + half])
    }

    /// A polygon.
    pub fn area(corners: Vec<Vec3>) -> Self {
        Self::new(Outline::Area, corners)
    }

    /// A line through points. Its width is in metres, and 0 makes it thin at any zoom.
    pub fn line(points: Vec<Vec3>, width: f64) -> Self {
        Self::new(Outline::Line { width }, points)
    }

    /// A zigzag between two points.
    pub fn spring(a: Vec3, b: Vec3) -> Self {
        Self::new(Outline::Spring, vec![a, b])
    }

    /// A sign that stands upright, at one size at any zoom. `path` is SVG path data about (0, 0), in pixels.
    pub fn symbol(position: Vec3, path: &str) -> Self {
        Self::new(Outline::Symbol(path.into()), vec![position])
    }

    fn new(outline: Outline, points: Vec<Vec3>) -> Self {
        Self {
            outline,
            points,
            fill: EcoString::new(),
            stroke: EcoString::new(),
            text: EcoString::new(),
            is_dashed: false,
            is_scenery: false,
        }
    }

    /// Colours its inside.
    #[must_use]
    pub fn fill(self, colour: &str) -> Self {
        Self { fill: colour.into(), ..self }
    }

    /// Colours its lines.
    #[must_use]
    pub fn stroke(self, colour: &str) -> Self {
        Self { stroke: colour.into(), ..self }
    }

    /// Puts a few letters on a symbol.
    #[must_use]
    pub fn text(self, text: &str) -> Self {
        Self { text: text.into(), ..self }
    }

    /// Makes its lines dashed.
    #[must_use]
    pub fn dashed(self) -> Self {
        Self { is_dashed: true, ..self }
    }

    /// Puts it under all others, with no name beside it, as a road is.
    #[must_use]
    pub fn scenery(self) -> Self {
        Self { is_scenery: true, ..self }
    }
}
