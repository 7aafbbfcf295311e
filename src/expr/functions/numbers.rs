//! The functions on numbers and on network addresses.

use std::net::{Ipv4Addr, Ipv6Addr};

use ipnet::IpNet;

use super::builtin::Implementation::Pure;
use super::builtin::{Builtin, LIST, LastParam, NUMBER, ROW, STRING};
use crate::base::{Fault, Result};
use crate::value::Value;

pub const ROWS: &[Builtin] = &[
    Builtin {
        name: "range",
        params: &[NUMBER, NUMBER],
        last: LastParam::Optional,
        doc: "The whole numbers from 0 up to a limit, or from a start up to a limit, without the limit itself.",
        example: ("range(3)", "[0,1,2]"),
        body: Pure(|args| {
            let limit = args[args.len() - 1].whole()?;
            let start = if args.len() == 2 { args[0].whole()? } else { 0 };
            // The engines stop at the same length.
            if limit.abs_diff(start) > 1024 {
                return Err(Fault::wrong("A range has at most 1024 numbers."));
            }
            let step = (limit - start).signum();
            let numbers = (0..(limit - start).abs()).map(|n| start + n * step);
            Ok(numbers.map(|number| Value::finite(number as f64)).collect())
        }),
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
            let items = args[0].items()?;
            let total = items.iter().map(Value::number).sum::<Result<f64>>()?;
            match Value::finite(total) {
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
        body: Pure(|args| Ok(Value::finite(args[0].number()?.abs()).into())),
        ..ROW
    },
    Builtin {
        name: "cidrhost",
        params: &[STRING, NUMBER],
        doc: "The address with this number in a network. A negative number counts from the end.",
        example: (r#"cidrhost("10.0.8.0/24", 5)"#, r#""10.0.8.5""#),
        body: Pure(|args| {
            let number = args[1].whole()?;
            let network = args[0].str()?.parse().ok();
            let wanted = || {
                tr!(
                    "a network such as 10.0.0.0/16, with a host {number}",
                    number
                )
            };
            let host = network.and_then(|network| host(network, number));
            Ok(host.ok_or_else(|| args[0].mismatch(wanted()))?.into())
        }),
        ..ROW
    },
];

fn host(network: IpNet, number: i64) -> Option<String> {
    let pick = |first: u128, last: u128| {
        let address = match number {
            0.. => first.checked_add_signed(number.into()),
            _ => last.checked_add_signed(i128::from(number) + 1),
        };
        address.filter(|address| (first..=last).contains(address))
    };
    Some(match network {
        IpNet::V4(it) => {
            let address = pick(
                it.network().to_bits().into(),
                it.broadcast().to_bits().into(),
            )?;
            Ipv4Addr::from_bits(address.try_into().ok()?).to_string()
        }
        IpNet::V6(it) => {
            Ipv6Addr::from_bits(pick(it.network().to_bits(), it.broadcast().to_bits())?).to_string()
        }
    })
}
