//! Requests to well-known services that cannot be taken back.

use crate::base::wildcard::any_of;
use crate::effects::{Effect, Irreversible, Outward};

#[derive(Clone, Copy)]
enum Harm {
    Outward(Outward),
    Destroys,
}

struct Endpoint {
    methods: &'static str,
    /// Patterns for the host and the path together.
    places: &'static str,
    /// Patterns for the body, without its spaces and quotes.
    body: &'static str,
    harm: Harm,
}

const ENDPOINTS: &[Endpoint] = &[
    Endpoint {
        methods: "DELETE",
        places: "api.github.com/repos/*/protection* api.github.com/*/rulesets/* \
            *gitlab*/protected_branches/*",
        body: "*",
        harm: Harm::Outward(Outward::BypassProtection),
    },
    Endpoint {
        methods: "PATCH PUT POST",
        places: "api.github.com/repos/* api.github.com/gists *gitlab*/api/v4/*",
        body: "*private[:=]false* *visibility[:=]public* *public[:=]true*",
        harm: Harm::Outward(Outward::Expose),
    },
    Endpoint {
        methods: "DELETE",
        places: "api.github.com/gists/* api.github.com/*/secrets/* *gitlab*/variables/* \
            *gitlab*/snippets/*",
        body: "*",
        harm: Harm::Outward(Outward::Erase),
    },
    Endpoint {
        methods: "POST",
        places: "api.github.com/graphql",
        body: "*deleteIssue(*",
        harm: Harm::Outward(Outward::Erase),
    },
    Endpoint {
        methods: "POST",
        places: "api.github.com/graphql",
        body: "*deleteBranchProtectionRule* *deleteRepositoryRuleset*",
        harm: Harm::Outward(Outward::BypassProtection),
    },
    Endpoint {
        methods: "POST",
        places: "api.sendgrid.com/*/mail/send api*.mailgun.net/*/messages api.resend.com/emails* \
            api.postmarkapp.com/email* api.twilio.com/*/Messages.json api.brevo.com/*/smtp/email \
            api.mailjet.com/*/send mandrillapp.com/*/messages/send* gmail.googleapis.com/*/send \
            graph.microsoft.com/*/sendMail rest.nexmo.com/sms/* api.telnyx.com/*/messages",
        body: "*",
        harm: Harm::Outward(Outward::Message),
    },
    Endpoint {
        methods: "POST",
        places: "api.stripe.com/v1/refunds api.stripe.com/v1/charges api.stripe.com/v1/payouts \
            api.stripe.com/v1/transfers api.stripe.com/v1/*/capture api.stripe.com/v1/*/confirm \
            api.stripe.com/v1/*/pay api-m.paypal.com/*/payouts api-m.paypal.com/*/refund \
            connect.squareup.com/v2/payments connect.squareup.com/v2/refunds",
        body: "*",
        harm: Harm::Outward(Outward::Pay),
    },
    Endpoint {
        methods: "POST",
        places: "backboard.railway.*/graphql* api.fly.io/graphql api.runpod.io/graphql*",
        body: "*volumeDelete* *projectDelete* *serviceDelete* *environmentDelete* *deleteVolume* \
            *deleteApp* *podTerminate*",
        harm: Harm::Destroys,
    },
];

const CLOUDS: &str = "api.digitalocean.com api.hetzner.cloud api.linode.com api.vultr.com \
    api.scaleway.com api.civo.com api.upcloud.com *api.ovh.com api.machines.dev api.heroku.com \
    api.render.com api.vercel.com api.netlify.com api.supabase.com console.neon.tech \
    api.planetscale.com api.turso.tech api.cloudflare.com cloud.mongodb.com rest.runpod.io \
    *.googleapis.com management.azure.com *gitlab.com";
const RESOURCES: &str = "droplets servers instances bare-metals machines pods volumes blocks \
    disks snapshots images backups databases postgres clusters buckets b apps services projects \
    sites zones domains namespaces secrets resourcegroups";

/// `DELETE …/volumes/ID` at a provider.
fn deletes_a_resource(method: &str, place: &str) -> bool {
    let segments: Vec<_> = place.split('/').collect();
    let is_resource = |segment: &&str| any_of(RESOURCES, &segment.to_lowercase());
    let names_one = segments.iter().rev().take(2).any(is_resource);
    method == "DELETE" && any_of(CLOUDS, segments[0]) && names_one
}

pub fn effect_of(method: &str, url: &str, body: impl FnOnce() -> String) -> Option<Effect> {
    let place = url
        .split_once("://")
        .map_or(url, |(_, rest)| rest)
        .split(['?', '#'])
        .next()?
        .trim_end_matches('/');
    let place = match place.split_once('@') {
        Some((user, rest)) if !user.contains('/') => rest,
        _ => place,
    };
    let body = once_cell::unsync::Lazy::new(|| body().replace([' ', '"', '\\', '\n'], ""));
    let fits = |endpoint: &&Endpoint| {
        any_of(endpoint.methods, method)
            && any_of(endpoint.places, place)
            && any_of(endpoint.body, &body)
    };
    let listed = ENDPOINTS.iter().find(fits).map(|endpoint| endpoint.harm);
    match listed.or(deletes_a_resource(method, place).then_some(Harm::Destroys))? {
        Harm::Outward(what) => Some(Effect::Outward(what)),
        Harm::Destroys => Some(Effect::Irreversible(Irreversible::DestroyResources)),
    }
}
