package p;

import java.io.File;
import java.io.FileWriter;
import java.io.IOException;
import java.io.UncheckedIOException;

public class Ran {
  public static void note(String word) {
    try (FileWriter words = new FileWriter(System.getenv("RAN"), true)) {
      words.write(word + "\n");
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    if (new File(System.getenv("BROKEN")).exists()) {
      throw new AssertionError("broken");
    }
  }
}
