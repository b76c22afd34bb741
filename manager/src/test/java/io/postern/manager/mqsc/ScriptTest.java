package io.postern.manager.mqsc;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ScriptTest {

  @ParameterizedTest
  @ValueSource(
      strings = {
        "DEFINE QLOCAL(A.B) DESCR('It''s; ok') REPLACE",
        "def ql ( a.b ) , descr\t('It''s; ok'),replace ;",
        "\uFEFFDEFINE QLOCAL('A.B') + \t\r\n\tDESCR('It''s; ok')+\r\n REPLACE\r\n",
        "DEFINE QL+\n   OCAL(A.B) DESCR('It''s;-\n ok') REPLACE\r",
        "DEFINE QLOCAL(A.B) +\n* ALTDATE(2020-01-01) +\n\n*it's a comment\n DESCR('It''s; +\n   ok') REPLACE",
        "DEFINE QLOCAL(A.B) DESCR('It''s; ok') REPLACE +\n;\n* a comment +\n  * indented\n;\nend\nDELETE QL(A.B)",
        "DEFINE QLOCAL(A.B) DESCR('It''s; ok') REPLACE\n Quit ;\nnonsense"
      })
  void everySpellingGivesTheSameCommand(String script) {
    List<Parameter> parameters =
        List.of(new Parameter("DESCR", List.of("It's; ok")), new Parameter("REPLACE", List.of()));
    assertThat(Statements.of(script))
        .containsExactly(new Command(1, Verb.DEFINE, "QLOCAL", "A.B", parameters, null));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
      alt qa(a) targq(b) | ALTER QALIAS A [TARGET(B)]
      ALTER QMGR CONNAUTH('') DEADQ(' ') DESCR() | ALTER QMGR null [CONNAUTH(), DEADQ( ), DESCR()]
      def chl(c) conname(a (1),b(2)) | DEFINE CHANNEL C [CONNAME(A(1),B(2))]
      SET AUTHREC GROUP('g') AUTHADD(put, get inq) | SET AUTHREC null [GROUP(g), AUTHADD(PUT,GET,INQ)]
      dis q(a*) type(ql) curdepth, descr | DISPLAY QUEUE A* [TYPE(QLOCAL), CURDEPTH, DESCR]
      sta lstr('tcp') | START LISTENER tcp []
      DEFINE SERVICE(S) STARTARG(+QMNAME+) | DEFINE SERVICE S [STARTARG(+QMNAME+)]
      REFRESH SECURITY(*) | REFRESH SECURITY * []
      DEFINE USER('ann') PASSWORD('sesame') | DEFINE USER ann [PASSWORD(********)]
      """)
  void readsAnyVerbAndObject(String script, String expected) {
    Command command = command(script);
    assertThat(
            command.verb()
                + " "
                + command.object()
                + " "
                + command.name()
                + " "
                + command.parameters())
        .isEqualTo(expected);
  }

  @Test
  void aCommandAnswersQuestionsAboutItself() {
    Command command = command("DISPLAY QL(APP.*) DESCR RNAME()");
    assertThat(List.of("APP.", "APP.IN", "APP", "app.in"))
        .filteredOn(name -> WhereClause.fits(command.name(), name))
        .containsExactly("APP.", "APP.IN");
    assertThat(command.parameter("DESCR").isBare()).isTrue();
    assertThat(command.parameter("RNAME").isBare()).isFalse();
    assertThat(command.parameter("PUT")).isNull();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
      curdepth gt 9 | 10 | 9
      CURDEPTH LT 10 | 9 | 10
      CURDEPTH GE 10 | 10 | 9
      CURDEPTH LE 9 | 9 | 10
      UNCOM GT 0 | 2 | NO
      UNCOM LT 1 | NO | 1
      UNCOM EQ YES | 2 | NO
      UNCOM NE NO | 2 | NO
      usage eq xmitq | XMITQ | NORMAL
      DESCR NE ' ' | a | ``
      DESCR LK 'Pay*' | Payments | payments
      DESCR NL 'Pay*' | Orders | Pay
      OPENOPTS CT B | A,B | AB
      OPENOPTS EX B | AB | A,B
      OPENOPTS CTG B* | A,BC | AB
      OPENOPTS EXG B* | AB | A,BC
      """)
  void whereFilters(String condition, String passes, String fails) {
    WhereClause where = command("DISPLAY QUEUE(*) WHERE(" + condition + ")").where();
    assertThat(where.accepts(passes)).isTrue();
    assertThat(where.accepts(fails)).isFalse();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
      DEFI QL(A) | DEFI is not a command
      DEL QL(A) | DEL is not a command
      DEFINE | expected an object type
      DEFINE QL(A | never closed
      DEFINE QL(A)) | found )
      DEFINE QL(A B) | one value
      DEFINE QL(A) DESCR(two words) | one value
      DEFINE QL(A) PASSWORD('sesame) | no closing quote
      DEFINE QL(A) PASSWORD('open'sesame') | as two
      DEFINE QL(A) DESCR(it's) | middle of a value
      DEFINE QL(A) DESCR("a") | wrong kind of quote
      DEFINE QL(A) DESCR(‘a’) | wrong kind of quote
      DEFINE QL(CAFÉ) | U+00C9
      DEFINE QL(${NAME}) | $, which is allowed only in quotes
      DEFINE QL(A) PUT(ENABLED) put(ENABLED) | PUT is given twice
      DEFINE QA(A) TARGET(B) TARGQ(B) | TARGET is given twice
      DEFINE QL(A) SHARE NOSHARE | NOSHARE contradicts SHARE
      DEFINE QL(A); DEFINE QL(B) | new line
      DEFINE QL(A) * note | first column
      DEFINE QL(A) + REPLACE | last character
      DISPLAY Q(*) WHERE(CURDEPTH IS 1) | WHERE takes
      DISPLAY Q(*) WHERE | WHERE takes
      DEFINE QL(A) X((((((((((1)))))))))) | nest
      """)
  void anErrorGivesItsCauseAndTheNextCommandIsRead(String faulty, String cause) {
    List<Statement> statements = Statements.of("* first\n" + faulty + "\nPING QMGR");
    assertThat(statements).hasExactlyElementsOfTypes(SyntaxError.class, Command.class);
    assertThat(statements.get(0).toString())
        .startsWith("line 2: ")
        .contains(cause)
        .doesNotContainIgnoringCase("sesame");
    assertThat(statements.get(1).line()).isEqualTo(3);
  }

  @Test
  void anErrorInAContinuedCommandGivesBothLines() {
    assertThat(Statements.of("\nDEFINE QL(A) +\n\nDEFINE QL(B) +\n REPLACE"))
        .containsExactly(
            new SyntaxError(2, 4, "DEFINE starts a new command; remove the + or - before it"));
  }

  @Test
  void aScriptThatWasCutShortOrMisencodedSaysSo() {
    assertThat(Statements.of("DEFINE QL(A) REPLACE +\n").toString())
        .contains("line 1: the script ends");
    assertThat(Statements.of("D\0E\0F\0").toString()).contains("line 1", "UTF-8");
  }

  @Test
  void aCommandIsBoundedAndAScriptIsNot() {
    List<Statement> statements =
        Statements.of(
            "DEFINE QL(A) DESCR('"
                + "a+\n".repeat(70_000)
                + "')\n"
                + "DEFINE QL(A)\n".repeat(20_000));
    assertThat(statements.get(0).toString()).contains("line 1: a command has at most");
    assertThat(statements.stream().filter(Command.class::isInstance).count()).isEqualTo(20_000);
  }

  private static Command command(String script) {
    List<Statement> statements = Statements.of(script);
    assertThat(statements).hasExactlyElementsOfTypes(Command.class);
    return (Command) statements.get(0);
  }
}
