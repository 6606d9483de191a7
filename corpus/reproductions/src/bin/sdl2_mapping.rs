//! sdl2-0.39.0/src/sdl2/controller.rs:438: `GameController::mapping` leaks the string.

use sdl2::sys::{SDL_JoystickAttachVirtual, SDL_JoystickType::SDL_JOYSTICK_TYPE_GAMECONTROLLER};

fn main() {
    let controllers = sdl2::init().unwrap().game_controller().unwrap();
    // SAFETY: the call takes no pointers, and the joystick subsystem is running. It stands in for
    // plugging in a controller, for which the crate has no safe function.
    let index = unsafe { SDL_JoystickAttachVirtual(SDL_JOYSTICK_TYPE_GAMECONTROLLER, 2, 2, 0) };
    controllers.open(index.try_into().unwrap()).unwrap().mapping();
}
