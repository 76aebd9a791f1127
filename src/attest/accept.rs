//! The service's check of an attestation that arrives with a verdict.

use ssh_key::PublicKey;

use super::signed::Signed;
use super::statement::{SigningTask, Statement};
use crate::packet::{Attestation, File, Me, Problem, ProblemCode};

/// Checks the bytes as they were received against what `signer` was asked to sign, and against
/// their registered key. Gives the statement, the signature and the receipt, each named by its
/// path in the export.
pub fn accept(
    attestation: &Attestation,
    task: &SigningTask,
    signer: &Me,
) -> Result<Vec<File>, Problem> {
    let Attestation {
        statement,
        signature,
    } = attestation;
    let required_key = required_key(signer)?;
    let signed = Signed::open(statement.as_bytes(), signature.as_bytes())
        .map_err(|why| Problem::new(ProblemCode::BadSignature, format!("the attestation {why}")))?;
    if let Some(key) = required_key {
        check_key(&signed, key, &signer.name)?;
    }
    check_statement(&signed.statement, task, &signer.name)?;

    let stem = format!("attestation/{}", task.step);
    let signature = signature.trim_ascii().replace("\r\n", "\n") + "\n";
    Ok(vec![
        File::new(format!("{stem}.json"), statement.clone()),
        File::new(format!("{stem}.json.sig"), signature),
        File::new(format!("{stem}.txt"), signed.receipt()),
    ])
}

/// The key that the person must sign with. At the embedded service any key will do.
fn required_key(signer: &Me) -> Result<Option<&str>, Problem> {
    if signer.embedded {
        return Ok(None);
    }
    if let Some(key) = &signer.key {
        return Ok(Some(key));
    }
    let name = &signer.name;
    let detail =
        format!("{name} has no key here; an owner adds one with `signoff token key NAME FILE.pub`");
    Err(Problem::new(ProblemCode::NoKey, detail))
}

fn check_key(signed: &Signed, registered: &str, name: &str) -> Result<(), Problem> {
    if PublicKey::from_openssh(registered).is_ok_and(|key| signed.is_by(&key)) {
        return Ok(());
    }
    let used = signed.fingerprint();
    let detail = format!("{used} is not the key that is registered for {name}; sign with that one");
    Err(Problem::new(ProblemCode::WrongKey, detail))
}

/// The signer chooses the time, and says what was not shown. All else must be as it was asked.
fn check_statement(given: &Statement, task: &SigningTask, name: &str) -> Result<(), Problem> {
    let said = &given.predicate;
    if said.checklist != task.checklist {
        let detail = "the signed statement must list every checklist item, in order";
        return Err(Problem::new(ProblemCode::ChecklistUnticked, detail));
    }
    let asked = Statement::for_task(task, name, &said.not_shown, said.time);
    // Another client may list the files in any order.
    let mut subjects: Vec<_> = given.subjects().collect();
    subjects.sort_unstable();
    let fields = [
        ("job", said.job == *task.job),
        ("step", said.step == task.step),
        ("name", said.name == name),
        ("role", said.role == task.role),
        ("attests", said.attests == task.sentence),
        ("digest", said.digest == *task.digest),
        ("subject", asked.subjects().eq(subjects)),
    ];
    for (field, agrees) in fields {
        if !agrees {
            let detail = format!(
                "the signed statement's `{field}` is not this task's; sign the packet as it is now"
            );
            return Err(Problem::new(ProblemCode::WrongStatement, detail));
        }
    }
    Ok(())
}
