//! A TCP proxy on loopback that can delay, silence or cut a link, or hold up one message.

use std::{
    io::{Read, Write},
    net::{Shutdown, TcpListener, TcpStream},
    sync::{Arc, Condvar, Mutex, MutexGuard},
    thread,
    time::Duration,
};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Link {
    #[default]
    Open,
    Delayed(Duration),
    /// Nothing passes and nothing is closed. What was sent arrives, late, when the link reopens.
    Silent,
    /// Connections are closed, and what they held is lost.
    Cut,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Towards {
    Server,
    Instance,
}

#[derive(Default)]
struct State {
    link: Link,
    upstream: u16,
    /// How often the link was cut. A connection dies when this changes.
    cuts: usize,
    sockets: Vec<Arc<TcpStream>>,
    trap: Option<(Towards, String)>,
    blanked: Option<String>,
    holding: bool,
    times_held: usize,
    closed: bool,
}

#[derive(Default)]
struct Shared {
    state: Mutex<State>,
    changed: Condvar,
}

pub struct Proxy {
    shared: Arc<Shared>,
    port: u16,
}

impl Proxy {
    pub fn start(upstream: u16) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let proxy = Self { shared: Arc::default(), port: listener.local_addr().unwrap().port() };
        proxy.shared.state().upstream = upstream;
        let shared = proxy.shared.clone();
        thread::spawn(move || {
            for instance in listener.incoming().flatten() {
                let mut state = shared.state();
                if state.closed {
                    return;
                }
                let server = (state.link != Link::Cut)
                    .then(|| TcpStream::connect(("127.0.0.1", state.upstream)));
                let Some(Ok(server)) = server else { continue };
                let (instance, server, cuts) = (Arc::new(instance), Arc::new(server), state.cuts);
                state.sockets.retain(|socket| Arc::strong_count(socket) > 1);
                state.sockets.extend([instance.clone(), server.clone()]);
                for (from, to, towards) in [
                    (instance.clone(), server.clone(), Towards::Server),
                    (server, instance, Towards::Instance),
                ] {
                    let shared = shared.clone();
                    thread::spawn(move || shared.pump(&from, &to, towards, cuts));
                }
            }
        });
        proxy
    }

    /// `url`, through this proxy.
    pub fn reroute(&self, url: &str) -> String {
        url.replace(
            &format!("127.0.0.1:{}", self.shared.state().upstream),
            &format!("127.0.0.1:{}", self.port),
        )
    }

    /// Leads new connections to another server.
    pub fn lead_to(&self, upstream: u16) {
        self.shared.state().upstream = upstream;
    }

    /// The same, and cuts those that are open.
    pub fn switch_to(&self, upstream: u16) {
        self.lead_to(upstream);
        self.set(Link::Cut);
        self.set(Link::Open);
    }

    pub fn set(&self, link: Link) {
        let mut state = self.shared.state();
        state.link = link;
        if link == Link::Cut {
            state.cuts += 1;
            for socket in state.sockets.drain(..) {
                let _ = socket.shutdown(Shutdown::Both);
            }
        }
        self.shared.changed.notify_all();
    }

    /// Holds up the next message that contains `text`, and its connection, until [`Self::release`].
    pub fn hold(&self, towards: Towards, text: &str) {
        self.shared.state().trap = Some((towards, text.to_owned()));
    }

    /// Overwrites `text` in what the server sends from now on.
    pub fn blank_out(&self, text: &str) {
        self.shared.state().blanked = Some(text.to_owned());
    }

    pub fn await_held(&self) {
        super::eventually("a message is held", || self.shared.state().holding);
    }

    pub fn times_held(&self) -> usize {
        self.shared.state().times_held
    }

    pub fn release(&self) {
        self.shared.state().holding = false;
        self.shared.changed.notify_all();
    }
}

impl Drop for Proxy {
    fn drop(&mut self) {
        self.shared.state().closed = true;
        self.set(Link::Cut);
        // Wakes the listener, which then ends.
        let _ = TcpStream::connect(("127.0.0.1", self.port));
    }
}

impl Shared {
    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap()
    }

    fn pump(&self, mut from: &TcpStream, mut to: &TcpStream, towards: Towards, cuts: usize) {
        let _ = to.set_nodelay(true);
        let mut buffer = vec![0; 64 * 1024];
        while let Ok(length @ 1..) = from.read(&mut buffer) {
            let (message, mut state) = (&mut buffer[..length], self.state());
            if let Some(text) = state.blanked.as_ref().filter(|_| towards == Towards::Instance)
                && let Some(at) = message.windows(text.len()).position(|it| it == text.as_bytes())
            {
                message[at..at + text.len()].fill(b'#');
            }
            let is_trapped = |(way, text): &mut (Towards, String)| {
                *way == towards
                    && message.windows(text.len()).any(|window| window == text.as_bytes())
            };
            let is_held = state.trap.take_if(is_trapped).is_some();
            state.holding |= is_held;
            state.times_held += usize::from(is_held);
            let is_stuck = |state: &mut State| {
                state.cuts == cuts && (state.link == Link::Silent || (is_held && state.holding))
            };
            let state = self.changed.wait_while(state, is_stuck).unwrap();
            let (link, was_cut) = (state.link, state.cuts != cuts);
            drop(state);
            if let Link::Delayed(delay) = link {
                thread::sleep(delay);
            }
            if was_cut || to.write_all(message).is_err() {
                break;
            }
        }
        let _ = to.shutdown(Shutdown::Write);
    }
}
