import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Random;
import java.util.Scanner;

/** A bot for ice-referee. It speaks on stdin and stdout, so log to System.err. Needs Java 17. */
public class Bot {
    private final Random random = new Random();
    private String position = "";
    private List<String> legalMoves = List.of();
    /** The most that this decision may take. */
    private long moveMs = Long.MAX_VALUE;

    /** YOUR IDEA GOES HERE. Return one of the legal moves, or "resign". */
    private String choose() {
        return legalMoves.get(random.nextInt(legalMoves.size()));
    }

    private static final List<String> COMMANDS = List.of(
            "protocol_version", "name", "version", "known_command", "list_commands", "quit",
            "set_position", "set_legal_moves", "time_left_ms", "genmove");

    private static class Refusal extends Exception {
        Refusal(String cause) {
            super(cause);
        }
    }

    private String answer(String command, List<String> arguments) throws Refusal {
        switch (command) {
            case "protocol_version" -> { return "2"; }
            case "name" -> { return "my-bot"; }
            case "version" -> { return "1"; }
            case "list_commands" -> { return String.join("\n", COMMANDS); }
            case "known_command" -> { return String.valueOf(arguments.stream().limit(1).anyMatch(COMMANDS::contains)); }
            case "set_position" -> position = String.join(" ", arguments);
            case "set_legal_moves" -> legalMoves = arguments.stream().filter(word -> !word.contains("=")).toList();
            case "time_left_ms" -> arguments.stream()
                    .filter(word -> word.matches("move=[0-9]{1,18}"))
                    .forEach(word -> moveMs = Long.parseLong(word.substring("move=".length())));
            case "genmove" -> {
                if (legalMoves.isEmpty()) throw new Refusal("no legal moves");
                return choose();
            }
            case "quit" -> {}
            default -> throw new Refusal("unknown command");
        }
        return "";
    }

    public static void main(String[] args) {
        var bot = new Bot();
        var lines = new Scanner(System.in, StandardCharsets.UTF_8).useDelimiter("\n");
        while (lines.hasNext()) {
            String line = lines.next().replace('\t', ' ').replaceAll("(?s)#.*|\\p{Cntrl}", "").strip();
            if (line.isEmpty()) continue;
            List<String> words = List.of(line.split(" +"));
            String id = words.get(0).matches("[0-9]+") ? words.get(0) : "";
            if (!id.isEmpty()) words = words.subList(1, words.size());
            String command = words.isEmpty() ? "" : words.get(0);
            // A reply ends with an empty line.
            try {
                System.out.print("=" + id + " " + bot.answer(command, words.stream().skip(1).toList()) + "\n\n");
            } catch (Refusal refusal) {
                System.out.print("?" + id + " " + refusal.getMessage() + "\n\n");
            }
            System.out.flush();
            if (command.equals("quit")) break;
        }
    }
}
