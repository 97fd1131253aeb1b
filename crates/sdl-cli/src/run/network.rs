//! `--dis-send` and `--dis-listen`: carries a run's packets over UDP.

use std::io::{self, ErrorKind};
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, ToSocketAddrs, UdpSocket};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::mpsc::{Receiver, SyncSender, sync_channel};

use sdl::{Error, Fault, Run};
use socket2::{Domain, Socket, Type};

use crate::console;

/// This many datagrams wait for the next instant. Those after them are dropped, and counted.
const MOST_QUEUED: usize = 16_384;

/// IEEE 1278.1 allows no more in a PDU, or in a bundle of them. The rest of a longer datagram is cut off.
const LARGEST_DATAGRAM_BYTES: usize = 8192;

/// The receive buffer must hold the burst in which another application first announces all its entities.
const SOCKET_BUFFER_BYTES: usize = 8 << 20;

#[derive(clap::Args)]
pub struct Addresses {
    /// Take DIS packets at this address, such as `0.0.0.0:3000`, and keep to the wall clock
    #[arg(long, value_name = "ADDR", value_parser = address)]
    dis_listen: Option<SocketAddr>,
    /// Send DIS packets to this address, such as `192.168.1.255:3000`, and keep to the wall clock
    #[arg(long, value_name = "ADDR", value_parser = address)]
    dis_send: Option<SocketAddr>,
}

pub struct Network {
    incoming: Option<Receiver<Vec<u8>>>,
    /// How many datagrams came while the queue was full.
    dropped: Arc<AtomicU64>,
    outgoing: Option<Outgoing>,
}

struct Outgoing {
    socket: UdpSocket,
    destination: SocketAddr,
    unsent_count: u64,
    last_error: Option<io::Error>,
}

impl Addresses {
    pub fn are_given(&self) -> bool {
        self.dis_listen.is_some() || self.dis_send.is_some()
    }

    /// Opens the sockets, or gives `None` if no flag asks for one.
    pub fn open(&self) -> Result<Option<Network>, Error> {
        if !self.are_given() {
            return Ok(None);
        }
        let mut network = Network { incoming: None, dropped: Arc::default(), outgoing: None };
        if let Some(address) = self.dis_listen {
            let incoming = listen(address, network.dropped.clone())
                .map_err(|error| Fault::from(format!("cannot listen at {address}: {error}")))?;
            network.incoming = Some(incoming);
        }
        if let Some(destination) = self.dis_send {
            let socket = socket_to(destination)
                .map_err(|error| Fault::from(format!("cannot send to {destination}: {error}")))?;
            network.outgoing = Some(Outgoing { socket, destination, unsent_count: 0, last_error: None });
        }
        Ok(Some(network))
    }
}

impl Network {
    /// Hands the waiting datagrams to the run. It takes a bounded number, so that a flood cannot hold up the next step.
    pub fn receive(&self, run: &mut Run) -> Result<(), Error> {
        let Some(incoming) = &self.incoming else { return Ok(()) };
        for datagram in incoming.try_iter().take(MOST_QUEUED) {
            run.receive_dis(&datagram)?;
        }
        Ok(())
    }

    /// Sends the packets that are due. One that the system does not take is only counted, as a lost one would be.
    pub fn send(&mut self, run: &mut Run) -> Result<(), Error> {
        let Some(outgoing) = &mut self.outgoing else { return Ok(()) };
        for packet in run.take_dis()? {
            if let Err(error) = outgoing.socket.send_to(&packet, outgoing.destination) {
                outgoing.unsent_count += 1;
                outgoing.last_error = Some(error);
            }
        }
        Ok(())
    }

    /// Warns of the packets that were lost on either way.
    pub fn close(self) {
        let dropped = self.dropped.load(Ordering::Relaxed);
        if dropped > 0 {
            console::warn(format_args!("{dropped} datagrams were dropped, because {MOST_QUEUED} were waiting"));
        }
        if let Some(Outgoing { unsent_count, last_error: Some(error), .. }) = self.outgoing {
            console::warn(format_args!("{unsent_count} packets could not be sent: {error}"));
        }
    }
}

fn listen(address: SocketAddr, dropped: Arc<AtomicU64>) -> io::Result<Receiver<Vec<u8>>> {
    let socket = Socket::new(Domain::for_address(address), Type::DGRAM, None)?;
    // Applications on one machine share a port for broadcast and multicast. A unicast address is not shared, because
    // only one of them would get each packet.
    socket.set_reuse_address(address.ip().is_unspecified() || address.ip().is_multicast())?;
    _ = socket.set_recv_buffer_size(SOCKET_BUFFER_BYTES);
    socket.bind(&address.into())?;
    match address.ip() {
        IpAddr::V4(group) if group.is_multicast() => socket.join_multicast_v4(&group, &Ipv4Addr::UNSPECIFIED)?,
        IpAddr::V6(group) if group.is_multicast() => socket.join_multicast_v6(&group, 0)?,
        _ => {}
    }
    let socket = UdpSocket::from(socket);
    let (queue, incoming) = sync_channel(MOST_QUEUED);
    std::thread::Builder::new().spawn(move || {
        let error = queue_datagrams(|buffer| socket.recv(buffer), &queue, &dropped);
        console::warn(format_args!("no more packets are heard: {error}"));
    })?;
    Ok(incoming)
}

/// Queues each datagram, until receiving one fails.
fn queue_datagrams(
    mut receive: impl FnMut(&mut [u8]) -> io::Result<usize>,
    queue: &SyncSender<Vec<u8>>,
    dropped: &AtomicU64,
) -> io::Error {
    let mut buffer = [0; LARGEST_DATAGRAM_BYTES];
    loop {
        match receive(&mut buffer) {
            Ok(length) => {
                if queue.try_send(buffer[..length].to_vec()).is_err() {
                    dropped.fetch_add(1, Ordering::Relaxed);
                }
            }
            Err(error) if error.kind() == ErrorKind::Interrupted => {}
            Err(error) => return error,
        }
    }
}

fn socket_to(destination: SocketAddr) -> io::Result<UdpSocket> {
    // A run that talks only to this machine opens no port that others can reach.
    let own_address: IpAddr = match destination.ip() {
        IpAddr::V4(address) if address.is_loopback() => Ipv4Addr::LOCALHOST.into(),
        IpAddr::V6(address) if address.is_loopback() => Ipv6Addr::LOCALHOST.into(),
        IpAddr::V4(_) => Ipv4Addr::UNSPECIFIED.into(),
        IpAddr::V6(_) => Ipv6Addr::UNSPECIFIED.into(),
    };
    let socket = UdpSocket::bind((own_address, 0))?;
    socket.set_broadcast(true)?;
    Ok(socket)
}

/// Resolves `HOST:PORT`, and prefers an IPv4 address.
fn address(text: &str) -> Result<SocketAddr, String> {
    let found = text.to_socket_addrs().map_err(|error| format!("{error}; expected HOST:PORT, as in 127.0.0.1:3000"))?;
    found.min_by_key(SocketAddr::is_ipv6).ok_or_else(|| "this host has no address".into())
}

#[cfg(test)]
mod tests {
    use std::io::Read;

    use super::*;

    /// Receives datagrams of these lengths. Gives the lengths of those that wait, and how many were dropped.
    fn queued(lengths: &[usize]) -> (Vec<usize>, u64) {
        let (queue, incoming) = sync_channel(MOST_QUEUED);
        let dropped = AtomicU64::new(0);
        let mut lengths = lengths.iter();
        let receive = |buffer: &mut [u8]| {
            let datagram = vec![1; *lengths.next().ok_or(ErrorKind::NotConnected)?];
            datagram.as_slice().read(buffer)
        };
        queue_datagrams(receive, &queue, &dropped);
        (incoming.try_iter().map(|datagram| datagram.len()).collect(), dropped.into_inner())
    }

    #[test]
    fn datagrams_past_the_queue_are_dropped_and_counted() {
        let full = vec![144; 16_384];
        assert_eq!(queued(&full), (full.clone(), 0));
        assert_eq!(queued(&[&full[..], &[12]].concat()), (full, 1));
    }

    #[test]
    fn a_long_datagram_is_cut_off() {
        assert_eq!(queued(&[8192, 8193]), (vec![8192, 8192], 0));
    }
}
