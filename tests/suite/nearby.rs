//! The spatial index gives what a filter over all objects gives.

use crate::harness::output;

#[test]
fn nearby_agrees_with_a_filter_as_objects_move_come_and_go() {
    let script = "
        scenario(step = 1 s, seed = 4);
        fn somewhere() -> Vec<m> { return (uniform(-50 m, 50 m), uniform(-50 m, 50 m), uniform(0 m, 5 m)); }
        fn populate(n: Int) {
            for i in 0..n {
                create SimpleEntity(position = somewhere(), velocity = somewhere() / 10 s);
                create Perceivable(position = somewhere());
            }
        }
        let found = 0;
        fn compare(queries: Int) {
            for i in 0..queries {
                let centre = somewhere();
                let radius = uniform(0 m, 40 m);
                let near = nearby(Perceivable, centre, radius);
                expect near == [it for it in all(Perceivable) if norm(it.position - centre) <= radius];
                let moving = [it for it in all(SimpleEntity) if norm(it.position - centre) <= radius];
                expect nearby(SimpleEntity, centre, radius) == moving;
                found += len(near);
            }
        }
        populate(200);
        // Both few and many queries between changes, since an index may be built only once it pays.
        for queries in [60, 1, 40, 3] {
            compare(queries);
            for i in 0..20 { let it = choose(all(Perceivable)); it.position = somewhere(); }
            compare(queries);
            for i in 0..20 { destroy choose(all(Perceivable)); }
            compare(queries);
            populate(10);
            compare(queries);
            wait 1 s;
        }
        print(found > 10_000);
    ";
    assert_eq!(output(script), "true\n");
}

#[test]
fn the_edge_and_coincident_objects_are_taken_in() {
    let script = "
        for copy in 0..2 { for x in 0..15 { for y in 0..15 { create Perceivable(position = (x * 1 m, y * 1 m)); } } }
        for i in 0..100 {
            expect len(nearby(Perceivable, (7 m, 7 m), 5 m)) == 2 * 81;
            expect len(nearby(Perceivable, (7 m, 7 m), 0 m)) == 2;
        }
    ";
    output(script);
}
