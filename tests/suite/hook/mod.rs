mod agents;
mod approval;
mod cases;
mod differential;
mod hostile;
mod policy;
mod powershell;
mod profiles;
pub mod properties;
mod protocol;
mod repositories;
mod specs;
mod surroundings;
mod tasks;
mod unpushed;

mod bounds;
