//! Between a run's flat coordinates and the earth-centred ones of DIS, on the WGS 84 ellipsoid.

use sdl::Vec3;

use crate::settings::Origin;
use crate::subcomponent::turned;

const EQUATORIAL_RADIUS: f64 = 6_378_137.0;
const FLATTENING: f64 = 1.0 / 298.257_223_563;

/// Three unit vectors, at right angles.
#[derive(Clone, Copy)]
pub struct Axes([Vec3; 3]);

/// The plane that touches the earth at the origin: x east, y north and z up.
pub struct Frame {
    pub origin: Vec3,
    pub axes: Axes,
}

impl Frame {
    pub fn at(Origin { latitude, longitude, height }: Origin) -> Self {
        let ((north_sin, north_cos), (east_sin, east_cos)) = (libm::sincos(latitude), libm::sincos(longitude));
        let (east, up) =
            (Vec3::new(-east_sin, east_cos, 0.0), Vec3::new(north_cos * east_cos, north_cos * east_sin, north_sin));
        let eccentricity_squared = FLATTENING * (2.0 - FLATTENING);
        let radius = EQUATORIAL_RADIUS / (1.0 - eccentricity_squared * north_sin * north_sin).sqrt();
        let origin = up * (radius + height) - Vec3::new(0.0, 0.0, eccentricity_squared * radius * north_sin);
        Self { origin, axes: Axes([east, up.cross(east), up]) }
    }

    /// The Z-Y-X Euler angles, against the earth-centred axes, of a level body with this heading.
    pub fn euler_angles(&self, heading: f64) -> [f64; 3] {
        let [forward, right] =
            [Vec3::new(1.0, 0.0, 0.0), Vec3::new(0.0, -1.0, 0.0)].map(|axis| self.axes.outward(turned(axis, heading)));
        let (psi, theta) =
            (libm::atan2(forward.y, forward.x), libm::atan2(-forward.z, libm::hypot(forward.x, forward.y)));
        // The roll is measured from whatever the first two give, so it also holds along the earth's axis.
        let unrolled = Axes::of_body([psi, theta, 0.0]).inward(right);
        [psi, theta, libm::atan2(unrolled.z, unrolled.y)]
    }
}

impl Axes {
    /// Forward, right and down, from Z-Y-X Euler angles.
    pub fn of_body([psi, theta, phi]: [f64; 3]) -> Self {
        let [(psi_sin, psi_cos), (theta_sin, theta_cos), (phi_sin, phi_cos)] = [psi, theta, phi].map(libm::sincos);
        let (forward, unrolled) =
            (Vec3::new(theta_cos * psi_cos, theta_cos * psi_sin, -theta_sin), Vec3::new(-psi_sin, psi_cos, 0.0));
        let right = unrolled * phi_cos + forward.cross(unrolled) * phi_sin;
        Self([forward, right, forward.cross(right)])
    }

    /// From these axes to the earth-centred ones.
    pub fn outward(self, vector: Vec3) -> Vec3 {
        self.0[0] * vector.x + self.0[1] * vector.y + self.0[2] * vector.z
    }

    pub fn inward(self, vector: Vec3) -> Vec3 {
        self.0.map(|axis| axis.dot(vector)).into()
    }
}
