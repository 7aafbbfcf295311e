//! gRPC on Unix sockets, one for each provider.

use std::collections::BTreeMap;
use std::convert::Infallible;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};

use bytes::{Buf, BufMut, Bytes};
use hyper::body::Incoming;
use hyper::server::conn::http2;
use hyper::{Request, Response};
use hyper_util::rt::{TokioExecutor, TokioIo};
use tokio::net::UnixListener;
use tonic::Status;
use tonic::body::Body;
use tonic::codec::{Codec, DecodeBuf, Decoder, EncodeBuf, Encoder};
use tonic::server::Grpc;

use crate::Result;
use crate::provider::{Part, Provider};
use crate::value::Value;

const SERVICE: &str = "/tfplugin6.Provider/";
const LARGEST_MESSAGE: usize = 64 << 20;

/// Whoever has started the server.
pub trait Director: Send + Sync + 'static {
    /// Asked whenever an engine begins, since the work may have changed by then.
    fn part(&self, provider: &str) -> Result<Part>;

    /// The file that remembers a provider's objects.
    fn log(&self, provider: &str) -> PathBuf;

    /// A type is in use whose values are all guesses.
    fn note_undescribed(&self, name: &str);

    /// A call got no proper answer, so nothing that follows from it is the work's fault.
    fn complain(&self, provider: &str, complaint: &str);
}

struct Stage<D> {
    director: D,
    providers: Mutex<BTreeMap<String, Provider>>,
}

/// An engine connects anew for each provider block, so aliases keep their configurations apart.
struct Connection<D> {
    stage: Arc<Stage<D>>,
    provider: String,
    config: Mutex<Value>,
}

/// Answers on each provider's socket, and returns only if one fails.
pub fn serve(
    sockets: Vec<(String, std::os::unix::net::UnixListener)>,
    director: impl Director,
) -> Result<()> {
    let providers = Mutex::default();
    let stage = Arc::new(Stage {
        director,
        providers,
    });
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_io()
        .build()?;
    runtime.block_on(async {
        let mut listening = tokio::task::JoinSet::new();
        for (provider, socket) in sockets {
            socket.set_nonblocking(true)?;
            listening.spawn(listen(
                UnixListener::from_std(socket)?,
                provider,
                Arc::clone(&stage),
            ));
        }
        listening
            .join_next()
            .await
            .ok_or("there is no provider to serve")??
    })
}

async fn listen<D: Director>(
    socket: UnixListener,
    provider: String,
    stage: Arc<Stage<D>>,
) -> Result<()> {
    loop {
        let (stream, _) = socket.accept().await?;
        let connection = Arc::new(Connection {
            stage: Arc::clone(&stage),
            provider: provider.clone(),
            config: Mutex::default(),
        });
        let service =
            hyper::service::service_fn(move |request| Arc::clone(&connection).respond(request));
        tokio::spawn(
            http2::Builder::new(TokioExecutor::new())
                .serve_connection(TokioIo::new(stream), service),
        );
    }
}

impl<D: Director> Connection<D> {
    async fn respond(
        self: Arc<Self>,
        request: Request<Incoming>,
    ) -> Result<Response<Body>, Infallible> {
        // An engine also opens streams of other services. Waiting for their first message would hang it.
        let Some(call) = request
            .uri()
            .path()
            .strip_prefix(SERVICE)
            .map(str::to_owned)
        else {
            return Ok(Status::unimplemented("").into_http());
        };
        let service = tower::service_fn(|request: tonic::Request<Bytes>| {
            let answer = self
                .answer(&call, request.get_ref())
                .map(tonic::Response::new);
            std::future::ready(answer.map_err(|error| Status::internal(error.to_string())))
        });
        let mut grpc = Grpc::new(Unparsed).max_decoding_message_size(LARGEST_MESSAGE);
        let response = grpc.unary(service, request).await;
        // An engine that is stopped takes its calls back, which is nobody's fault.
        if let Some(status) = Status::from_header_map(response.headers())
            && matches!(
                status.code(),
                tonic::Code::Internal | tonic::Code::OutOfRange | tonic::Code::Unimplemented
            )
        {
            self.stage
                .director
                .complain(&self.provider, &format!("{call}: {}", status.message()));
        }
        Ok(response)
    }

    fn answer(&self, call: &str, request: &[u8]) -> Result<Vec<u8>> {
        let Stage {
            director,
            providers,
        } = &*self.stage;
        let mut providers = providers.lock().unwrap_or_else(PoisonError::into_inner);
        if call == "GetProviderSchema" || !providers.contains_key(&self.provider) {
            let provider = Provider::new(
                director.part(&self.provider)?,
                &director.log(&self.provider),
            )?;
            provider
                .undescribed()
                .for_each(|it| director.note_undescribed(it));
            providers.insert(self.provider.clone(), provider);
        }
        let provider = providers
            .get_mut(&self.provider)
            .ok_or("the provider has gone")?;
        provider.answer(
            call,
            request,
            &mut self.config.lock().unwrap_or_else(PoisonError::into_inner),
        )
    }
}

/// Leaves each message as its bytes, since only the name of the call tells its type.
struct Unparsed;

impl Codec for Unparsed {
    type Encode = Vec<u8>;
    type Decode = Bytes;
    type Encoder = Self;
    type Decoder = Self;

    fn encoder(&mut self) -> Self {
        Self
    }

    fn decoder(&mut self) -> Self {
        Self
    }
}

impl Encoder for Unparsed {
    type Item = Vec<u8>;
    type Error = Status;

    fn encode(&mut self, item: Vec<u8>, to: &mut EncodeBuf<'_>) -> Result<(), Status> {
        to.put_slice(&item);
        Ok(())
    }
}

impl Decoder for Unparsed {
    type Item = Bytes;
    type Error = Status;

    fn decode(&mut self, from: &mut DecodeBuf<'_>) -> Result<Option<Bytes>, Status> {
        Ok(Some(from.copy_to_bytes(from.remaining())))
    }
}
