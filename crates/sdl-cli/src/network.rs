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

/// Asked of the system, for the burst in which an application first tells of all its entities.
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
    outgoing: Option<(UdpSocket, SocketAddr)>,
    dropped: Arc<AtomicU64>,
    /// How many packets could not be sent, and why the last could not.
    unsent: Option<(u64, io::Error)>,
}

impl Addresses {
    pub fn are_given(&self) -> bool {
        self.dis_listen.is_some() || self.dis_send.is_some()
    }

    /// `None` if no flag asks for a socket.
    pub fn open(&self) -> Result<Option<Network>, Error> {
        let refusal = |what, address, error: io::Error| Fault::from(format!("cannot {what} {address}: {error}"));
        let dropped = Arc::<AtomicU64>::default();
        let incoming =
            self.dis_listen.map(|at| listen(at, dropped.clone()).map_err(|error| refusal("listen at", at, error)));
        let outgoing = self
            .dis_send
            .map(|to| sender(to).map(|socket| (socket, to)).map_err(|error| refusal("send to", to, error)));
        let (incoming, outgoing) = (incoming.transpose()?, outgoing.transpose()?);
        Ok((incoming.is_some() || outgoing.is_some()).then_some(Network { incoming, outgoing, dropped, unsent: None }))
    }
}

impl Network {
    /// Between two steps.
    pub fn exchange(&mut self, run: &mut Run) -> Result<(), Error> {
        self.incoming
            .iter()
            .flat_map(Receiver::try_iter)
            .take(MOST_QUEUED)
            .try_for_each(|datagram| run.receive_dis(&datagram))?;
        self.send(run)
    }

    pub fn send(&mut self, run: &mut Run) -> Result<(), Error> {
        let Some((socket, to)) = &self.outgoing else { return Ok(()) };
        for error in run.take_dis()?.iter().filter_map(|packet| socket.send_to(packet, to).err()) {
            self.unsent = Some((self.unsent.as_ref().map_or(1, |(count, _)| count + 1), error));
        }
        Ok(())
    }

    pub fn close(self) {
        if let dropped @ 1.. = self.dropped.load(Ordering::Relaxed) {
            console::warn(format_args!("{dropped} datagrams were dropped, because {MOST_QUEUED} were waiting"));
        }
        if let Some((count, error)) = self.unsent {
            console::warn(format_args!("{count} packets could not be sent: {error}"));
        }
    }
}

fn listen(address: SocketAddr, dropped: Arc<AtomicU64>) -> io::Result<Receiver<Vec<u8>>> {
    let socket = Socket::new(Domain::for_address(address), Type::DGRAM, None)?;
    // Applications on one machine share an exercise's port, but only one of them would get what is sent to it alone.
    socket.set_reuse_address(address.ip().is_unspecified() || address.ip().is_multicast())?;
    _ = socket.set_recv_buffer_size(SOCKET_BUFFER_BYTES);
    socket.bind(&address.into())?;
    match address.ip() {
        IpAddr::V4(group) if group.is_multicast() => socket.join_multicast_v4(&group, &Ipv4Addr::UNSPECIFIED)?,
        IpAddr::V6(group) if group.is_multicast() => socket.join_multicast_v6(&group, 0)?,
        _ => {}
    }
    let (socket, (queue, incoming)) = (UdpSocket::from(socket), sync_channel(MOST_QUEUED));
    std::thread::Builder::new().spawn(move || {
        let error = pass_on(|buffer| socket.recv(buffer), &queue, &dropped);
        console::warn(format_args!("no more packets are heard: {error}"));
    })?;
    Ok(incoming)
}

/// Queues each datagram, until receiving one fails.
fn pass_on(
    mut receive: impl FnMut(&mut [u8]) -> io::Result<usize>,
    queue: &SyncSender<Vec<u8>>,
    dropped: &AtomicU64,
) -> io::Error {
    let mut buffer = [0; LARGEST_DATAGRAM_BYTES];
    loop {
        match receive(&mut buffer) {
            Ok(length) => {
                _ = dropped.fetch_add(queue.try_send(buffer[..length].to_vec()).is_err().into(), Ordering::Relaxed)
            }
            Err(error) if error.kind() == ErrorKind::Interrupted => {}
            Err(error) => return error,
        }
    }
}

fn sender(to: SocketAddr) -> io::Result<UdpSocket> {
    let own = match to.ip() {
        own if own.is_loopback() && own.is_ipv6() => own,
        own if own.is_loopback() => Ipv4Addr::LOCALHOST.into(),
        IpAddr::V4(_) => Ipv4Addr::UNSPECIFIED.into(),
        IpAddr::V6(_) => Ipv6Addr::UNSPECIFIED.into(),
    };
    let socket = UdpSocket::bind((own, 0))?;
    socket.set_broadcast(true).map(|()| socket)
}

fn address(text: &str) -> Result<SocketAddr, String> {
    let found = text.to_socket_addrs().map_err(|error| format!("{error}; expected HOST:PORT, as in 127.0.0.1:3000"))?;
    found.min_by_key(SocketAddr::is_ipv6).ok_or_else(|| "this host has no address".into())
}

#[cfg(test)]
mod tests {
    use std::io::Read;

    use super::*;

    /// Gives the lengths of those that wait, and how many were dropped.
    fn queued(lengths: &[usize]) -> (Vec<usize>, u64) {
        let ((queue, incoming), dropped, mut lengths) = (sync_channel(MOST_QUEUED), AtomicU64::new(0), lengths.iter());
        let receive =
            |buffer: &mut [u8]| vec![1; *lengths.next().ok_or(ErrorKind::NotConnected)?].as_slice().read(buffer);
        pass_on(receive, &queue, &dropped);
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
