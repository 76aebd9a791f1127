//! The time that each route about one job takes.

use std::time::Duration;

use serde_json::{Value, json};
use signoff::packet::new_id;

use super::figures::{Column, median};
use super::samples::{JobSize, order, verdict};
use super::server::{Answer, Server};

/// Each route's median over `runs` jobs.
pub async fn measure(server: &Server, size: JobSize, runs: usize) -> Column {
    let mut tours = Vec::new();
    for _ in 0..runs {
        tours.push(tour(server, size).await);
    }
    let mut column = Column::default();
    for (index, stop) in tours[0].iter().enumerate() {
        let times = tours.iter().map(|tour| tour[index].time).collect();
        column.add_time(&format!("`{}`", stop.route), median(times));
    }
    column.add("the server's peak memory", server.peak_memory());
    column
}

struct RouteTime {
    route: &'static str,
    time: Duration,
}

/// Takes one job through every route that is about a job.
async fn tour(server: &Server, size: JobSize) -> Vec<RouteTime> {
    let mut times = Vec::new();
    let mut timed = |route, answer: Answer| {
        times.push(RouteTime {
            route,
            time: answer.time,
        });
        answer
    };
    let owner = &server.owner;
    let reviewer = &server.reviewers[0];
    let empty = json!({});

    let first = blind_order(size);
    timed(
        "POST /jobs/check",
        server.post(owner, "/jobs/check", &first).await,
    );
    let job = timed("POST /jobs", server.post(owner, "/jobs", &first).await).head();
    timed(
        "POST /{service}, a repeat",
        server.post(owner, "/blind", &first).await,
    );
    timed("GET /jobs/{id}", server.get(owner, &job.job_path("")).await);

    let to_counsel = json!({"role": "counsel"});
    let handed = server
        .post(reviewer, &job.task_path("/hand-off"), &to_counsel)
        .await;
    let job = timed("POST /tasks/{id}/hand-off", handed).head();
    let on_task = async |action: &str, body: &Value| {
        server.post(reviewer, &job.task_path(action), body).await
    };
    let look = verdict(&job.digest, "pass", 0);
    timed(
        "POST /tasks/{id}/first-look",
        on_task("/first-look", &look).await,
    );
    timed(
        "GET /tasks/{id}",
        server.get(reviewer, &job.task_path("")).await,
    );
    timed(
        "POST /tasks/claim",
        server.post(reviewer, "/tasks/claim", &empty).await,
    );
    timed("POST /tasks/{id}/renew", on_task("/renew", &empty).await);
    timed(
        "POST /tasks/{id}/release",
        on_task("/release", &empty).await,
    );
    let send_back = verdict(&job.digest, "flagged", size.findings);
    timed(
        "POST /tasks/{id}/verdict",
        on_task("/verdict", &send_back).await,
    );
    let decided = format!("/decided/{}", job.task_id());
    timed("GET /decided/{task}", server.get(reviewer, &decided).await);

    let mut round = order(size);
    round["id"] = new_id("round").into();
    round["digest"] = job.digest.as_str().into();
    let on_job =
        async |action: &str, body: &Value| server.post(owner, &job.job_path(action), body).await;
    timed("POST /jobs/{id}/work", on_job("/work", &round).await);
    timed("POST /jobs/{id}/cancel", on_job("/cancel", &empty).await);
    let export = format!("/owner{}", job.job_path("/export"));
    timed(
        "GET /owner/jobs/{id}/export",
        server.get(owner, &export).await,
    );
    times
}

fn blind_order(size: JobSize) -> Value {
    let mut order = order(size);
    order["service"] = "blind".into();
    order["key"] = new_id("key").into();
    // Being overdue puts it at the head of any queue, where the claim finds it.
    order["due"] = "2020-01-01T00:00:00Z".into();
    order
}
