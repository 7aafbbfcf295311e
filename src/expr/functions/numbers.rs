//! The functions on numbers and on network addresses.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

use dashu_int::IBig;
use ipnet::IpNet;
use regex::regex;

use super::builtin::Implementation::Pure;
use super::builtin::{Builtin, LIST, LastParam, NUMBER, ROW, STRING};
use super::collections::each_as;
use crate::base::{Fault, Result};
use crate::value::{Number, Type, Value};

pub const ROWS: &[Builtin] = &[
    Builtin {
        name: "range",
        params: &[NUMBER, NUMBER, NUMBER],
        last: LastParam::TwoOptional,
        doc: "The numbers from 0 up to a limit, or from a start up to a limit in steps of 1 or of a third argument, without the limit itself.",
        example: ("range(3)", "[0,1,2]"),
        body: Pure(range),
        ..ROW
    },
    Builtin {
        name: "min",
        params: &[NUMBER],
        last: LastParam::Repeated,
        doc: "The smallest number.",
        example: ("min([3, 1, 2]...)", "1"),
        body: Pure(|args| Ok(args.iter().min().cloned().into())),
        ..ROW
    },
    Builtin {
        name: "max",
        params: &[NUMBER],
        last: LastParam::Repeated,
        doc: "The largest number.",
        example: ("max(3, 1, 2)", "3"),
        body: Pure(|args| Ok(args.iter().max().cloned().into())),
        ..ROW
    },
    Builtin {
        name: "sum",
        params: &[LIST],
        doc: "The total of a list of numbers. Fails if it is empty.",
        example: ("sum([1, 2])", "3"),
        body: Pure(|args| {
            let items = each_as(Type::Number, &args[0])?;
            let add = |total: Number, item: &Value| total.plus(item.number().ok()?);
            match items.iter().try_fold(0.into(), add).map(Value::from) {
                Some(total) if !items.is_empty() => Ok(total.secret_if(args[0].holds_secret())),
                _ => Err(args[0].mismatch(tr!("numbers to add up")).into()),
            }
        }),
        ..ROW
    },
    Builtin {
        name: "abs",
        params: &[NUMBER],
        doc: "A number without its sign.",
        example: ("abs(-2)", "2"),
        body: Pure(|args| Ok(args[0].number()?.size().into())),
        ..ROW
    },
    Builtin {
        name: "cidrhost",
        params: &[STRING, NUMBER],
        doc: "The address with this number in a network. A negative number counts from the end.",
        example: (r#"cidrhost("10.0.8.0/24", 5)"#, r#""10.0.8.5""#),
        body: Pure(|args| {
            let number = args[1].number()?;
            // The engines read a part with leading zeros as decimal.
            let plain = regex!(r"(^|[./])0+([0-9])").replace_all(args[0].str()?, "$1$2");
            let network = plain.parse().ok();
            let wanted = || {
                tr!(
                    "a network such as 10.0.0.0/16, with a host {number}",
                    number
                )
            };
            let host = network.and_then(|network| host(network, number.whole()?));
            Ok(host.ok_or_else(|| args[0].mismatch(wanted()))?.into())
        }),
        ..ROW
    },
];

fn range(args: &[Value]) -> Result<Value> {
    let zero = Number::from(0);
    let (start, limit) = match args {
        [start, limit, ..] => (start.number()?, limit.number()?),
        _ => (&zero, args[0].number()?),
    };
    let usual = Number::from(if limit < start { -1 } else { 1 });
    let step = args.get(2).map_or(Ok(&usual), Value::number)?;
    if limit != start && step.is_negative() != (limit < start) {
        return Err(Fault::wrong("A range's step leads away from its limit."));
    }
    let numbers = std::iter::successors(Some(start.clone()), |it| it.plus(step));
    let is_short_of_limit = |it: &Number| {
        if limit < start {
            it > limit
        } else {
            it < limit
        }
    };
    // The engines stop at the same length.
    match Vec::from_iter(numbers.take_while(is_short_of_limit).take(1025)) {
        numbers if numbers.len() > 1024 => Err(Fault::wrong("A range has at most 1024 numbers.")),
        numbers => Ok(Value::from_iter(numbers)),
    }
}

fn host(network: IpNet, number: IBig) -> Option<String> {
    let bits = |address| match address {
        IpAddr::V4(it) => IBig::from(it.to_bits()),
        IpAddr::V6(it) => IBig::from(it.to_bits()),
    };
    let all = bits(network.network())..bits(network.broadcast()) + 1;
    let from = if number < IBig::ZERO {
        &all.end
    } else {
        &all.start
    };
    let address = Some(from + number).filter(|it| all.contains(it))?;
    Some(match network {
        IpNet::V4(_) => Ipv4Addr::from_bits(address.try_into().ok()?).to_string(),
        IpNet::V6(_) => Ipv6Addr::from_bits(address.try_into().ok()?)
            .to_canonical()
            .to_string(),
    })
}
