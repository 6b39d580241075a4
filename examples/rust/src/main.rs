//! Registers, opens a table of El Grande with two AI seats, and plays the match to its end at random.
//!
//! Usage: `cargo run -- [HOST:PORT]`

use std::time::Duration;

use tonic::transport::{Channel, Endpoint};
use tonic::{Code, Request, Status};

#[allow(dead_code, clippy::all)]
mod generated {
    tonic::include_proto!("api");
}
use generated::tablestream::api::elgrande::v1 as elgrande;
use generated::tablestream::api::v1 as api;

use api::matchmaking_service_client::MatchmakingServiceClient;
use elgrande::act_request::Choice;
use elgrande::el_grande_service_client::ElGrandeServiceClient;

const MAX_RECONNECTS: u32 = 30;

#[tokio::main(flavor = "current_thread")]
async fn main() {
    let address = std::env::args().nth(1).unwrap_or("127.0.0.1:50051".into());
    if let Err(status) = run(&address).await {
        eprintln!("{address}: {} ({:?})", status.message(), status.code());
        std::process::exit(1);
    }
}

async fn run(address: &str) -> Result<(), Status> {
    let channel = Endpoint::from_shared(format!("http://{address}"))
        .map_err(|_| Status::invalid_argument("Write the address as HOST:PORT."))?
        .connect_lazy();
    let mut matchmaking = MatchmakingServiceClient::new(channel.clone());

    let registration = api::RegisterPlayerRequest {
        display_name: "Rust example".into(),
        bot_account: true,
    };
    let account = matchmaking.register_player(registration).await?.into_inner();
    let mut token = account.token;

    let table = api::CreateTableRequest {
        title: "elgrande".into(),
        seat_count: 3,
        bot_count: 2,
        request_id: format!("{:032x}", fastrand::u128(..)),
        ..Default::default()
    };
    let table = matchmaking
        .create_table(signed(table, &token))
        .await?
        .into_inner()
        .table;
    let match_id = table.unwrap_or_default().match_id;
    println!("Playing match {match_id}");

    let mut reconnects = 0;
    let result = loop {
        match play(channel.clone(), &match_id, &token).await {
            Ok(result) => break result,
            Err(status) if reconnects == MAX_RECONNECTS => return Err(status),
            Err(status) if status.code() == Code::Unauthenticated => {
                let credential = account.credential.clone();
                let refreshed = matchmaking
                    .refresh_token(api::RefreshTokenRequest { credential })
                    .await?;
                token = refreshed.into_inner().token;
            }
            // tonic reports a connection that broke in mid-call as Unknown.
            Err(status) if matches!(status.code(), Code::Unavailable | Code::Unknown) => {
                tokio::time::sleep(Duration::from_secs(1)).await;
            }
            Err(status) => return Err(status),
        }
        reconnects += 1;
    };
    // The counted fields put leavers last. Tablestream 0.1 sent only the board's.
    let (scores, winners) = if result.counted_places.is_empty() {
        (result.scores, result.winners)
    } else {
        (result.counted_scores, result.counted_winners)
    };
    println!("Final scores: {scores:?}. Winning seats: {winners:?}");
    Ok(())
}

/// Plays until the match is over. A watch starts with the latest version, whole, so after a break just call it again.
async fn play(channel: Channel, match_id: &str, token: &str) -> Result<api::MatchResult, Status> {
    let mut engine = ElGrandeServiceClient::new(channel);
    let watch = api::WatchRequest {
        match_id: match_id.into(),
        ..Default::default()
    };
    let mut stream = engine.watch(routed(signed(watch, token), match_id)).await?.into_inner();
    let mut answered = 0;
    while let Some(response) = stream.message().await? {
        for update in response.updates {
            if let Some(result) = update.result {
                return Ok(result);
            }
            // While several seats choose at once, updates from before our answer still show our decision.
            if update.version < answered && !update.reset {
                continue;
            }
            let Some(decision) = update.decisions.iter().find(|decision| decision.required) else {
                continue;
            };
            let index = fastrand::usize(..decision.options.len());
            let command = elgrande::ActRequest {
                match_id: match_id.into(),
                decision_id: decision.id.clone(),
                request_id: format!("{:032x}", fastrand::u128(..)),
                choice: Some(Choice::OptionIndex(index as i32)),
                ..Default::default()
            };
            match engine.act(routed(signed(command, token), match_id)).await {
                Ok(response) => answered = response.into_inner().version,
                // The match moved on, and the stream will tell how.
                Err(status) if matches!(status.code(), Code::Aborted | Code::FailedPrecondition) => continue,
                Err(status) => return Err(status),
            }
            println!("{answered:4}  {} {}", decision.prompt, decision.options[index].label);
        }
    }
    Err(Status::unavailable("The stream ended before the match did."))
}

/// Lets a proxy keep all of a match's calls on one replica, which is faster.
fn routed<T>(mut request: Request<T>, match_id: &str) -> Request<T> {
    let header = match_id.parse().expect("a match's id is ASCII");
    request.metadata_mut().insert("x-match-id", header);
    request
}

fn signed<T>(message: T, token: &str) -> Request<T> {
    let mut request = Request::new(message);
    let header = format!("Bearer {token}").parse().expect("a token is ASCII");
    request.metadata_mut().insert("authorization", header);
    request
}
