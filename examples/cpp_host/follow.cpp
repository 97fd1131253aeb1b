// The host drives the subject with a cruise control of its own, and the scenario directs the traffic around it.
#include <algorithm>
#include <iostream>
#include <memory>
#include <stdexcept>

#include "sdl_lang.h"

constexpr auto scenario = R"sdl(
    scenario(step = 20 ms, duration = 30 s);
    create Road(name = "main", length = 1 km);
    let subject = create Vehicle(name = "subject", location = {road = "main", lane = -1, s = 60 m}, speed = 20 m/s, driver = "external");
    let ahead = create Vehicle(location = ahead_of(subject, 60 m), speed = 20 m/s, driver = "none");

    when subject.s > 200 m {
        print("the car ahead brakes");
        ahead.change_speed(0, rate = 4 m/s^2);
        wait until subject.speed < 0.1 m/s;
        print("the subject stands {gap(subject, ahead):.0} behind it");
    }
    expect always not subject.crashed, "the subject collided";
    expect eventually subject.speed < 0.1 m/s, "the subject never stopped";
)sdl";

void check(SdlCode code) {
    if (code != SDL_OK) throw std::runtime_error(sdl_error());
}

// Makes a call whose last parameter takes its result.
template <class Result, class Call, class... Arguments>
Result ask(Call call, Arguments... arguments) {
    Result result;
    check(call(arguments..., &result));
    return result;
}

template <class Handle>
using Owned = std::unique_ptr<Handle, SdlCode (*)(Handle *)>;

// Makes for 20 m/s, or for 4 m and 2 s behind the car in front if that is slower.
double acceleration(double speed, double gap) {
    double wanted = std::clamp((gap - 4) / 2, 0.0, 20.0);
    return std::clamp(2 * (wanted - speed), -6.0, 2.0);
}

void drive(SdlRun *run) {
    auto subject = ask<SdlObject>(sdl_run_find, run, "subject");
    auto position = ask<SdlValue>(sdl_run_get, run, subject, "position");
    auto speed = ask<SdlValue>(sdl_run_get, run, subject, "speed");
    auto dt = ask<double>(sdl_run_dt, run);
    while (ask<SdlStatus>(sdl_run_status, run) == SDL_RUNNING) {
        // With no leader the gap is infinite.
        double gap = ask<SdlValue>(sdl_run_eval, run, "gap(subject, subject.leader)").number;
        speed.number += acceleration(speed.number, gap) * dt;
        position.vector[0] += speed.number * dt;
        check(sdl_run_set(run, subject, "position", &position));
        check(sdl_run_set(run, subject, "speed", &speed));
        check(sdl_run_advance_steps(run, 1));
        std::cout << ask<SdlText>(sdl_run_take_output, run);
    }
}

int main() try {
    Owned<SdlEngine> engine(ask<SdlEngine *>(sdl_engine_new), sdl_engine_free);
    Owned<SdlProgram> program(ask<SdlProgram *>(sdl_engine_compile, engine.get(), "follow.sdl", scenario), sdl_program_free);
    Owned<SdlRun> run(ask<SdlRun *>(sdl_program_start, program.get(), nullptr), sdl_run_free);
    drive(run.get());
    std::cerr << ask<SdlText>(sdl_run_take_diagnostics, run.get());
    return ask<SdlVerdict>(sdl_run_verdict, run.get()) == SDL_VERDICT_PASS ? 0 : 1;
} catch (const std::exception &error) {
    std::cerr << error.what() << '\n';
    return 2;
}
