//! Whether a failover left work for an operator: conflicts, or requests in doubt.

use anyhow::{Result, ensure};
use serde_json::{Value, json};

use crate::http::{Call, Connection};

/// Enough to fall on every shard of a small cluster.
const UNFINISHED: usize = 16;
const A_MONTH_IN_SECONDS: u64 = 31 * 86_400;

/// Queues external requests that no worker takes. A failover that may have lost something puts
/// just such requests in doubt, so without them [`require_clean`] could not tell.
pub async fn leave_unfinished(http: &mut Connection) -> Result<()> {
    for item in (0..UNFINISHED).map(|number| format!("external{number}")) {
        let path = format!("/v1/items/{item}");
        http.call_with_retries(Call::put(&path, r#"{"executor":"external"}"#)).await?.success()?;
        let body = json!({"user": "patient", "item": item, "timeout_seconds": A_MONTH_IN_SECONDS});
        let (body, headers) = (body.to_string(), [("idempotency-key", "once")]);
        let call = Call::post("/v1/cart/requests", &body).headers(&headers);
        http.call_with_retries(call).await?.success()?;
    }
    Ok(())
}

pub async fn require_clean(http: &mut Connection) -> Result<String> {
    for (path, list) in
        [("/v1/admin/conflicts", "conflicts"), ("/v1/cart/requests?status=in_doubt", "requests")]
    {
        let found: Value = http.call_with_retries(Call::get(path).fresh()).await?.json()?;
        ensure!(found[list] == json!([]), "{path} lists {:.600}", found[list].to_string());
    }
    Ok(format!("with {UNFINISHED} external requests left unfinished"))
}
