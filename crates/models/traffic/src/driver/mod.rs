//! A vehicle's driver: its parameters, and what it has in mind.

mod following;
mod lane_choice;
mod mobil;
mod speed_choice;

use sdl::Handle;

use crate::map::Side;
use crate::motion::{FASTEST, HARDEST};
use crate::scene::{self, Idm, Manner};
use following::Memory;
pub use following::most_pressing;
pub use mobil::side_in_view;

pub const TOWN_SPEED: f64 = 50.0 / 3.6;

/// In seconds at a stand. A driver then no longer gives way, so that a busy road cannot shut it out for ever.
const LONGEST_WAIT: f64 = 60.0;

#[derive(Clone, sdl::Object)]
pub struct Driver {
    /// `"auto"` follows, changes lane, yields and obeys lights, and `"lane"` does that in its lane.
    /// `"none"` holds its speed. `"external"` is moved by writing `position`, `heading` and `speed`.
    #[param(default = "auto", one_of = MINDS.map(|(name, _)| name))]
    driver: String,
    /// What its driver wants on a free road, within the speed limit.
    #[param(computed = "(its `speed`, or 50 km/h if that is 0)", unit = "m/s", range = 0.0..=FASTEST)]
    pub target_speed: f64,
    /// The most that its driver or an action may ask for.
    #[param(default = 250.0 / 3.6, unit = "m/s", range = 0.0..=FASTEST)]
    pub max_speed: f64,
    /// The time gap of the Intelligent Driver Model. Near its `target_speed`, the gap that it keeps is longer.
    #[param(default = scene::TIME_GAP, unit = "s", range = 0.0..=100.0)]
    time_gap: f64,
    /// The gap that it leaves at a stand.
    #[param(default = scene::MIN_GAP, unit = "m", range = 0.0..=1000.0)]
    min_gap: f64,
    /// From a stand on a free road.
    #[param(default = scene::ACCELERATION, unit = "m/s^2", range = 0.01..=HARDEST)]
    max_acceleration: f64,
    /// What it tries not to brake harder than.
    #[param(default = scene::BRAKING, unit = "m/s^2", range = 0.01..=HARDEST)]
    comfortable_braking: f64,
    /// What it cannot brake harder than.
    #[param(default = scene::MAX_BRAKING, unit = "m/s^2", range = 0.01..=HARDEST)]
    max_braking: f64,
    /// The sideways acceleration to which it slows for a curve.
    #[param(default = CORNERING, unit = "m/s^2", range = 0.01..=HARDEST)]
    comfortable_cornering: f64,
    /// Divides its time gap and its politeness, and multiplies its acceleration.
    #[param(default = 1.0, range = 0.01..=100.0)]
    aggressiveness: f64,
    /// How late it notices what those ahead do, and a light's change.
    #[param(default = 0.0, unit = "s", range = 0.0..=10.0)]
    reaction_time: f64,
    /// Whether it returns to the outer lane after overtaking, and does not pass on that side above 60 km/h.
    #[param(default = false)]
    keeps_side: bool,
    /// Whether its driver stops for lights and stop signs.
    #[param(default = true)]
    obeys_lights: bool,
    /// The ids of the roads that it has still to drive through, by the shortest way. After them it turns at random.
    #[param(default = [])]
    pub route: Vec<String>,

    pub mind: Mind,
    pub model: Idm,
    plans: Plans,
    memory: Memory,
}

const CORNERING: f64 = 4.0;

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Mind {
    #[default]
    Auto,
    Lane,
    None,
    External,
}

const MINDS: [(&str, Mind); 4] =
    [("auto", Mind::Auto), ("lane", Mind::Lane), ("none", Mind::None), ("external", Mind::External)];

/// What a driver is about.
#[derive(Clone, Copy, Default)]
struct Plans {
    /// How long it has stood, in seconds, and how long since it last tried another exit.
    waited: f64,
    waited_for_its_exit: f64,
    /// Whether it has a lane beside its own to go to.
    may_change_lane: bool,
    /// Whether its route needs another lane before this one ends, and whether it has stopped trying.
    is_in_the_wrong_lane: bool,
    has_given_up: bool,
    /// The lane that it needs, and has found no gap on.
    seeks_gap: Option<Side>,
    indicator: Option<Side>,
    /// The stop sign at which it has stopped.
    stopped_at: Option<Handle>,
}

impl Driver {
    /// Takes up its parameters, after any of them has been written.
    pub fn tune(&mut self) {
        let mind = self.named_mind();
        if mind != self.mind {
            self.mind = mind;
            self.forget();
        }
        let time_gap = self.time_gap / self.aggressiveness;
        let acceleration = self.max_acceleration * self.aggressiveness;
        self.model = Idm::new(time_gap, self.min_gap, acceleration, self.comfortable_braking, self.max_braking);
    }

    /// For a driver that finds itself somewhere else.
    pub fn forget(&mut self) {
        self.plans = Plans::default();
        self.memory = Memory::default();
    }

    /// Whether anybody is at the wheel.
    #[inline]
    pub fn is_driving(&self) -> bool {
        matches!(self.mind, Mind::Auto | Mind::Lane)
    }

    /// The same, by a `driver` that has been written but not yet taken up.
    pub fn names_a_driver(&self) -> bool {
        matches!(self.named_mind(), Mind::Auto | Mind::Lane)
    }

    fn named_mind(&self) -> Mind {
        MINDS.iter().find(|(name, _)| *name == self.driver).map_or(Mind::Auto, |(_, mind)| *mind)
    }

    #[inline]
    pub fn manner(&self) -> Manner {
        Manner {
            obeys_lights: self.obeys_lights,
            is_in_the_wrong_lane: self.plans.is_in_the_wrong_lane,
            is_impatient: self.plans.waited > LONGEST_WAIT,
            indicator: self.plans.indicator,
            stopped_at: self.plans.stopped_at.unwrap_or(Handle::NONE),
            reaction_time: self.reaction_time as f32,
        }
    }
}
