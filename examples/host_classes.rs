//! A Rust type and Rust functions that Python code uses, and a Python callback that Rust keeps.

use std::sync::{Arc, Mutex};

use ophion::{Class, Error, Module, Result, Runtime};

struct Account {
    owner: String,
    balance: Mutex<u64>,
}

impl Account {
    fn balance(&self) -> u64 {
        *self.balance.lock().unwrap()
    }

    fn withdraw(&self, amount: u64) -> Result<u64> {
        let mut balance = self.balance.lock().unwrap();
        *balance = balance.checked_sub(amount).ok_or_else(|| Error::new("ValueError", "the balance is too low"))?;
        Ok(*balance)
    }
}

const SCRIPT: &str = "
import bank

def settle(account):
    account.on_close = lambda: print(account.owner, 'closes with', account.balance)
    account.withdraw(amount=bank.fee(30))
    try:
        account.withdraw(1000)
    except ValueError as error:
        print('refused:', error)
    account.close()
    return bank.Account('savings', account.balance)
";

fn main() -> Result<()> {
    let account = Class::<Account>::new("Account")
        .constructor(["owner", "balance"], |owner, balance| Ok(Account { owner, balance: Mutex::new(balance) }))
        .field("owner", |account| &account.owner)
        .property("balance", Account::balance)
        .method("withdraw", ["amount"], Account::withdraw)
        .slot("on_close")
        .method_with("close", [], |this, []| this.call_method("on_close", ()));
    let fee = |amount: u64, percent: Option<u64>| amount * percent.unwrap_or(10) / 100;
    let bank = Module::new("bank").class(account).function("fee", ["amount", "percent"], fee);
    let runtime = Runtime::builder().module(bank).stdout(|text| print!("{text}")).build()?;

    let checking = Arc::new(Account { owner: "checking".into(), balance: Mutex::new(100) });
    let savings: Arc<Account> =
        runtime.attach(|py| py.load("settle.py", SCRIPT)?.call_method("settle", (&checking,))?.extract())?;
    println!("Rust sees {} in {} and {} in {}", checking.balance(), checking.owner, savings.balance(), savings.owner);
    Ok(())
}
