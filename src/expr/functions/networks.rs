//! The functions on network addresses.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};
use std::ops::Range;

use dashu_int::IBig;
use ipnet::IpNet;
use regex::regex;

use super::builtin::Implementation::Pure;
use super::builtin::{Builtin, FailureText, LastParam, NUMBER, ROW, STRING};
use crate::base::Result;
use crate::value::Value;

pub const ROWS: &[Builtin] = &[
    Builtin {
        name: "cidrhost",
        params: &[STRING, NUMBER],
        doc: "The address with this number in a network. A negative number counts from the end.",
        example: (r#"cidrhost("10.0.8.0/24", 5)"#, r#""10.0.8.5""#),
        body: Pure(|args| {
            let number = args[1].number()?;
            let wanted = || {
                tr!(
                    "a network such as 10.0.0.0/16, with a host {number}",
                    number
                )
            };
            let host = parse(args[0].str()?).and_then(|network| host(network, number.whole()?));
            Ok(host.ok_or_else(|| args[0].mismatch(wanted()))?.into())
        }),
        ..ROW
    },
    Builtin {
        name: "cidrnetmask",
        params: &[STRING],
        doc: "The mask of an IPv4 network.",
        example: (r#"cidrnetmask("10.0.8.0/22")"#, r#""255.255.252.0""#),
        body: Pure(|args| match network(&args[0])? {
            IpNet::V4(network) => Ok(network.netmask().to_string().into()),
            IpNet::V6(_) => Err(args[0]
                .mismatch(tr!("a network such as 10.0.0.0/16"))
                .into()),
        }),
        ..ROW
    },
    Builtin {
        name: "cidrsubnet",
        params: &[STRING, NUMBER, NUMBER],
        doc: "Splits a network by so many more bits of prefix, and gives the part with this number.",
        example: (r#"cidrsubnet("10.0.0.0/16", 8, 2)"#, r#""10.0.2.0/24""#),
        body: Pure(|args| {
            let whole = network(&args[0])?;
            let start =
                addresses(whole).start + size_of_part(whole, &args[1])? * args[2].whole()?;
            part(&args[0], start, &args[1])
        }),
        ..ROW
    },
    Builtin {
        name: "cidrsubnets",
        params: &[STRING, NUMBER],
        last: LastParam::Repeated,
        doc: "Parts of a network that follow each other, each with so many more bits of prefix.",
        example: (
            r#"cidrsubnets("10.0.0.0/16", 8, 4)"#,
            r#"["10.0.0.0/24","10.0.16.0/20"]"#,
        ),
        body: Pure(|args| {
            let whole = network(&args[0])?;
            let (mut free, mut parts) = (addresses(whole).start, Vec::new());
            for bits in &args[1..] {
                let size = size_of_part(whole, bits)?;
                let start = (free + &size - 1) / &size * &size;
                free = &start + size;
                parts.push(part(&args[0], start, bits)?);
            }
            Ok(Value::from_iter(parts))
        }),
        ..ROW
    },
    Builtin {
        name: "cidrcontains",
        params: &[STRING, STRING],
        doc: "Whether a network has an address, or all of another network. Fails if one is IPv4 and the other IPv6.",
        example: (r#"cidrcontains("10.0.0.0/16", "10.0.8.0/24")"#, "true"),
        body: Pure(|args| {
            let outer = network(&args[0])?;
            let address = without_leading_zeros(args[1].str()?).parse::<IpAddr>();
            let inner = address.map(IpNet::from).or_else(|_| network(&args[1]))?;
            if outer.max_prefix_len() != inner.max_prefix_len() {
                return Err(
                    args[1].complain(tr!("is of another version of IP than {outer}.", outer))
                );
            }
            Ok(outer.contains(&inner).into())
        }),
        failure: FailureText::Relation {
            yes: translatable!("a network with {value}"),
            no: translatable!("a network without {value}"),
        },
        ..ROW
    },
];

/// The engines read such a part as decimal.
fn without_leading_zeros(text: &str) -> String {
    regex!(r"(^|[./])0+([0-9])")
        .replace_all(text, "$1$2")
        .into_owned()
}

fn parse(text: &str) -> Option<IpNet> {
    without_leading_zeros(text).parse().ok()
}

fn network(text: &Value) -> Result<IpNet> {
    parse(text.str()?).ok_or_else(|| text.mismatch(tr!("a network such as 10.0.0.0/16")).into())
}

fn addresses(network: IpNet) -> Range<IBig> {
    let bits = |address| match address {
        IpAddr::V4(it) => IBig::from(it.to_bits()),
        IpAddr::V6(it) => IBig::from(it.to_bits()),
    };
    bits(network.network())..bits(network.broadcast()) + 1
}

/// `None` if the network does not have it.
fn spelled(network: IpNet, address: IBig) -> Option<String> {
    if !addresses(network).contains(&address) {
        return None;
    }
    Some(match network {
        IpNet::V4(_) => Ipv4Addr::from_bits(address.try_into().ok()?).to_string(),
        IpNet::V6(_) => Ipv6Addr::from_bits(address.try_into().ok()?)
            .to_canonical()
            .to_string(),
    })
}

fn host(network: IpNet, number: IBig) -> Option<String> {
    let all = addresses(network);
    let from = if number < IBig::ZERO {
        all.end
    } else {
        all.start
    };
    spelled(network, from + number)
}

/// How many addresses a part has whose prefix is longer by these bits.
fn size_of_part(whole: IpNet, more_bits: &Value) -> Result<IBig> {
    let (free, more) = (
        i64::from(whole.max_prefix_len() - whole.prefix_len()),
        more_bits.whole()?,
    );
    match (0..=free).contains(&more) {
        true => Ok(IBig::ONE << (free - more) as usize),
        false => Err(more_bits
            .mismatch(tr!("at most {value}", value = free))
            .into()),
    }
}

fn part(whole: &Value, start: IBig, more_bits: &Value) -> Result<Value> {
    let network = network(whole)?;
    let start = spelled(network, start)
        .ok_or_else(|| whole.complain(tr!("has no room for that subnet.")))?;
    Ok(format!(
        "{start}/{}",
        i64::from(network.prefix_len()) + more_bits.whole()?
    )
    .into())
}
