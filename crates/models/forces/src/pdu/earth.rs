//! Between a run's flat coordinates and the earth-centred ones of DIS, on the WGS 84 ellipsoid.

use sdl::Vec3;

use crate::geometry::turned;
use crate::settings::Origin;

const EQUATORIAL_RADIUS: f64 = 6_378_137.0;
const FLATTENING: f64 = 1.0 / 298.257_223_563;

/// Three unit vectors at right angles, in earth-centred coordinates.
#[derive(Clone, Copy)]
pub struct Axes([Vec3; 3]);

/// The plane that touches the earth at the origin, with x east, y north and z up.
pub struct Frame {
    pub origin: Vec3,
    pub axes: Axes,
}

/// An orientation as DIS gives it: from the earth-centred axes, a turn about z, then about y, then about x.
#[derive(Clone, Copy)]
pub struct EulerAngles {
    pub psi: f64,
    pub theta: f64,
    pub phi: f64,
}

impl Frame {
    pub fn at(Origin { latitude, longitude, height }: Origin) -> Self {
        let (sin_latitude, cos_latitude) = libm::sincos(latitude);
        let (sin_longitude, cos_longitude) = libm::sincos(longitude);
        let east = Vec3::new(-sin_longitude, cos_longitude, 0.0);
        let up = Vec3::new(cos_latitude * cos_longitude, cos_latitude * sin_longitude, sin_latitude);
        let eccentricity_squared = FLATTENING * (2.0 - FLATTENING);
        let radius = EQUATORIAL_RADIUS / (1.0 - eccentricity_squared * sin_latitude * sin_latitude).sqrt();
        let origin = up * (radius + height) - Vec3::new(0.0, 0.0, eccentricity_squared * radius * sin_latitude);
        Self { origin, axes: Axes([east, up.cross(east), up]) }
    }

    /// The orientation of a level body with this heading.
    pub fn euler_angles(&self, heading: f64) -> EulerAngles {
        let forward = self.axes.to_earth(turned(Vec3::new(1.0, 0.0, 0.0), heading));
        let right = self.axes.to_earth(turned(Vec3::new(0.0, -1.0, 0.0), heading));
        let psi = libm::atan2(forward.y, forward.x);
        let theta = libm::atan2(-forward.z, libm::hypot(forward.x, forward.y));
        // The roll is measured from whatever the first two angles give, so that it is right at gimbal lock too.
        let unrolled = Axes::of_body(EulerAngles { psi, theta, phi: 0.0 }).to_local(right);
        EulerAngles { psi, theta, phi: libm::atan2(unrolled.z, unrolled.y) }
    }
}

impl Axes {
    /// A body's axes: forward, right and down.
    pub fn of_body(angles: EulerAngles) -> Self {
        let (sin_psi, cos_psi) = libm::sincos(angles.psi);
        let (sin_theta, cos_theta) = libm::sincos(angles.theta);
        let (sin_phi, cos_phi) = libm::sincos(angles.phi);
        let forward = Vec3::new(cos_theta * cos_psi, cos_theta * sin_psi, -sin_theta);
        let unrolled_right = Vec3::new(-sin_psi, cos_psi, 0.0);
        let right = unrolled_right * cos_phi + forward.cross(unrolled_right) * sin_phi;
        Self([forward, right, forward.cross(right)])
    }

    /// Converts a vector from these axes to the earth-centred ones.
    pub fn to_earth(self, vector: Vec3) -> Vec3 {
        self.0[0] * vector.x + self.0[1] * vector.y + self.0[2] * vector.z
    }

    /// Converts a vector from the earth-centred axes to these.
    pub fn to_local(self, vector: Vec3) -> Vec3 {
        self.0.map(|axis| axis.dot(vector)).into()
    }
}
