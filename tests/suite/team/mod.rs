mod doctor;
mod install;
mod log;
mod replay;
mod sharing;

mod tuning;
