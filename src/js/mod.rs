//! The border with the JS module: all that users pass or get goes through here. Each job has a class that declares its
//! calls, options and results by the means of `border`.

// A small entry does not use all of it.
#[cfg_attr(not(all(feature = "keys", feature = "zk")), allow(unused))]
mod border;
#[cfg(feature = "csidh")]
mod csidh;
mod engine;
#[cfg(feature = "zk")]
mod extension;
#[cfg(feature = "zk")]
mod field;
#[cfg(feature = "keys")]
mod kangaroo;
#[cfg(feature = "zk")]
mod kernel;
mod lists;
mod open;
#[cfg(feature = "zk")]
mod stark;
#[cfg(feature = "team")]
mod team;
mod threads;
#[cfg(feature = "zk")]
mod tip5;
#[cfg(feature = "zk")]
mod transform;
#[cfg(feature = "keys")]
mod vanity;
#[cfg(feature = "zk")]
mod vector;
