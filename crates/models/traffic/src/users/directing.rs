//! Starting and ending a road user's actions. It has one along its way, and one that says which way that is.

use std::sync::Arc;

use sdl::{Context, Fault, Ticket, Vec3};

use super::RoadUser;
use crate::line::Line;
use crate::map::{Network, Usage};
use crate::motion::{DONE, Guide, LaneGuide, PathGuide, Steering};
use crate::order::{Goal, Order};

impl RoadUser {
    /// Gives its speed to the calling task's action.
    pub fn start_order(&mut self, context: &mut Context, network: &Network, goal: Goal) {
        self.end_order(context, network);
        self.order = Some(Box::new(Order { caller: context.caller(), goal }));
    }

    /// Ends the action that has its speed in hand. A timetable is one.
    pub fn end_order(&mut self, context: &mut Context, network: &Network) {
        if let Some(order) = self.order.take() {
            context.finish(order.caller, false);
        }
        let Guide::Path(guide) = &mut self.motion.guide else { return };
        // One who takes only the speed from a storyboard leaves it the way, so the path goes on without its times.
        if !self.claims.way && (self.claims.speed || self.habits.has_a_driver) {
            guide.timetable = None;
        } else if guide.timetable.is_some() {
            self.end_guidance(context, network);
        }
    }

    /// Ends its change of lane or of offset, or its path.
    pub fn end_guidance(&mut self, context: &mut Context, network: &Network) {
        if let Some(caller) = self.guiding_caller() {
            context.finish(caller, false);
        }
        self.drop_guidance(network);
    }

    /// For a task that has been cancelled.
    pub fn drop_actions_of(&mut self, caller: Ticket, network: &Network) {
        let had_the_order = self.order.take_if(|order| order.caller == caller).is_some();
        let walks_for_the_order = had_the_order && self.motion.path_guide().is_some_and(|guide| guide.caller.is_none());
        if self.guiding_caller() == Some(caller) || walks_for_the_order {
            self.drop_guidance(network);
        }
        self.publish_velocity();
    }

    fn guiding_caller(&self) -> Option<Ticket> {
        match &self.motion.guide {
            Guide::Free => None,
            Guide::Lane(guide) => guide.shift()?.caller,
            Guide::Path(guide) => guide.caller,
        }
    }

    fn drop_guidance(&mut self, network: &Network) {
        match &self.motion.guide {
            Guide::Lane(guide) if guide.shift().is_some() => self.settle_on_its_lane(network),
            Guide::Free | Guide::Lane(_) => {}
            Guide::Path(_) => {
                self.motion.guide = Guide::Free;
                self.take_to_the_lane(network);
            }
        }
    }

    /// Stays on the lane under it, at its offset. A driver does not stay between lanes, and steers to the centre.
    pub fn settle_on_its_lane(&mut self, network: &Network) {
        let Some(guide) = self.motion.lane_guide_mut() else { return };
        let under = network.on_own_lane(guide.place).track;
        let is_a_lane = !network[under.lane].is_strip && network[under.lane].shape.usage != Usage::Other;
        let is_for_drivers = network.carries(under) || !network.carries(guide.place.track);
        if is_a_lane && (is_for_drivers || !self.habits.has_a_driver) {
            guide.follow(network, under);
        }
        let target = if self.habits.has_a_driver { 0.0 } else { guide.place.offset };
        guide.steering = Some(Box::new(Steering::holding(target)));
    }

    /// One that nothing guides goes on along the lane under it, if it points that way. It says whether it does.
    pub fn take_to_the_lane(&mut self, network: &Network) -> bool {
        self.follows_lane = self.habits.takes_to_lanes && self.motion.is_along_a_lane(network);
        if let Some(place) = self.motion.place.filter(|_| self.follows_lane) {
            self.motion.join_lane(network, place, self.habits.has_a_driver.then_some(0.0));
        }
        self.follows_lane
    }

    /// Its guide, for an action across the road. One that is not yet following the lane under it starts to.
    pub fn on_a_lane(&self, network: &Network) -> Result<LaneGuide, Fault> {
        let mut motion = self.motion.clone();
        if motion.lane_guide().is_none()
            && let Some(place) = motion.place.filter(|_| motion.is_on_road)
        {
            motion.join_lane(network, place, None);
        }
        motion.lane_guide().cloned().ok_or_else(|| "it is not on a lane".into())
    }

    pub fn follow_path(&mut self, guide: PathGuide) {
        self.motion.guide = Guide::Path(Box::new(guide));
        self.follows_lane = false;
    }

    /// Sets out for a point in a straight line. It turns with its first step.
    pub fn walk_to(&mut self, context: &mut Context, goal: Vec3, caller: Option<Ticket>) -> Result<(), Fault> {
        let start = self.motion.reference_position();
        if (goal - start).norm() < DONE {
            self.motion.guide = Guide::Free;
            self.follows_lane = false;
            if let Some(caller) = caller {
                context.finish(caller, true);
            }
            return Ok(());
        }
        let line = Arc::new(Line::through(&[start, goal], &[])?);
        let is_backward = self.speed < 0.0;
        self.follow_path(PathGuide { goal: Some(goal), is_backward, ..PathGuide::new(line, 0.0, caller) });
        Ok(())
    }
}
