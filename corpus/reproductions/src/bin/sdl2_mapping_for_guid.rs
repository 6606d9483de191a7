//! sdl2-0.39.0/src/sdl2/controller.rs:208: `mapping_for_guid` leaks the string.

use sdl2::joystick::Guid;

const GUID: &str = "03000000341200007856000000000000";

fn main() {
    let controllers = sdl2::init().unwrap().game_controller().unwrap();
    controllers.add_mapping(&format!("{GUID},Pad,a:b0,")).unwrap();
    controllers.mapping_for_guid(Guid::from_string(GUID).unwrap()).unwrap();
}
