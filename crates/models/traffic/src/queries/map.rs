//! Questions about the roads.

use sdl::{Arguments, Context, Data, Dimension, Fault, Field, Function, Type, Vec3, View};
use sdl_basics::wrapped;

use crate::map::{Location, NARROW, Network, Place};
use crate::system::Traffic;

/// One lane, at one place.
#[derive(sdl::Data)]
struct LaneAt {
    id: i32,
    kind: String,
    #[param(unit = "m")]
    width: f64,
}

/// A random place is drawn again this often if its lane is too narrow there, as at the tip of a taper.
const MOST_DRAWS: usize = 100;

pub fn functions() -> Result<Vec<Function>, Fault> {
    let length = Type::Number(Dimension::LENGTH);
    let point = Type::Vector(Dimension::LENGTH);
    let location = Field::param("location", Location::ty()?);
    let road = Field::param("road", Type::String);
    Ok(vec![
        Function::query("position_of", position_of).doc("The point of a location.").param(location.clone()).returns(point.clone()),
        Function::query("heading_of", heading_of)
            .doc("The heading of the road's reference line at a location.")
            .param(location)
            .returns(Type::Number(Dimension::ANGLE)),
        Function::query("locate", locate)
            .doc("The location of a point, on the lane under it or else on the nearest.")
            .param(Field::param("position", point))
            .returns(Location::ty()?),
        Function::query("roads", roads).doc("The ids of all roads.").returns(Type::list(Type::String)),
        Function::query("road_length", road_length)
            .doc("The length of a road's reference line.")
            .param(road.clone())
            .returns(length.clone()),
        Function::query("lanes_at", lanes_at)
            .doc("The lanes of a road at one `s`, from right to left. The `kind` is OpenDRIVE's type, such as `\"driving\"`.")
            .param(road)
            .param(Field::param("s", length))
            .returns(Type::list(LaneAt::ty()?)),
        Function::command("random_location", random_location)
            .doc("A place on the centre of a driving lane, uniform by length.")
            .returns(Location::ty()?),
    ])
}

fn network<'a>(world: &View<'a>) -> Result<&'a Network, Fault> {
    Traffic::of(world).map(|traffic| &*traffic.network)
}

fn position_of(world: &View, arguments: &Arguments) -> Result<Vec3, Fault> {
    let network = network(world)?;
    Ok(network.station(network.place(&arguments.get("location")?)?).position)
}

fn heading_of(world: &View, arguments: &Arguments) -> Result<f64, Fault> {
    let network = network(world)?;
    let location: Location = arguments.get("location")?;
    let road = network[network.place(&location)?.track.lane].road;
    Ok(wrapped(network[road].line.frame(location.s).heading))
}

fn locate(world: &View, arguments: &Arguments) -> Result<Location, Fault> {
    let network = network(world)?;
    let spot = network.nearest(arguments.get("position")?).ok_or("there is no road")?;
    Ok(network.location(network.lawful_place(spot)))
}

fn roads(world: &View, _: &Arguments) -> Result<Vec<String>, Fault> {
    let Ok(network) = network(world) else { return Ok(Vec::new()) };
    Ok(network.roads().map(|road| network[road].id.clone()).collect())
}

fn road_length(world: &View, arguments: &Arguments) -> Result<f64, Fault> {
    let network = network(world)?;
    Ok(network[network.road(&arguments.get::<String>("road")?)?].length)
}

fn lanes_at(world: &View, arguments: &Arguments) -> Result<Vec<LaneAt>, Fault> {
    let network = network(world)?;
    let s: f64 = arguments.get("s")?;
    let road = network.road_with(&arguments.get::<String>("road")?, s)?;
    let shapes = network.section_at(road, s).map(|lane| &network[lane].shape);
    Ok(shapes
        .map(|shape| LaneAt { id: shape.id, kind: shape.kind.clone(), width: shape.width.at(s).max(0.0) })
        .collect())
}

fn random_location(context: &mut Context, _: &Arguments) -> Result<Location, Fault> {
    let network = Traffic::of(&context.world())?.network.clone();
    let mut place = Place::default();
    for _ in 0..MOST_DRAWS {
        let share = context.random().uniform(0.0, 1.0);
        let (lane, along) = network.share_of_driving_lanes(share).ok_or("there is no driving lane")?;
        place = Place { track: network.track(lane), along, offset: 0.0 };
        if network.width(place) >= NARROW {
            break;
        }
    }
    Ok(network.location(place))
}
