package com.example;

import io.postern.server.bridge.Abend;
import io.postern.server.bridge.Call;
import io.postern.server.bridge.Program;
import io.postern.server.bridge.ProgramLink;
import io.postern.server.bridge.UnitOfWork;

/** A program and a link, which between them use all of the API. */
public final class Ledger implements Program, ProgramLink, UnitOfWork.Participant {
  @Override
  public void run(Call call) {
    call.unit().send("AUDIT", call.commarea().array());
    call.unit().enlist(this);
    call.commarea().put("done".getBytes(call.charset()));
  }

  @Override
  public boolean link(Call call) throws Abend {
    throw new Abend("SHUT", "the ledger is closed");
  }

  @Override
  public void commit() {
    System.out.println("The ledger has committed");
  }

  @Override
  public void backOut() {}
}
