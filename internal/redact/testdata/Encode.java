import java.io.*;
import java.net.*;
import java.nio.charset.StandardCharsets;
import java.util.*;
import javax.xml.stream.*;

/** Prints each secret of its input as Java's library encodes it. A NUL separates secrets, and encodings. */
public class Encode {
    public static void main(String[] args) throws Exception {
        List<String> texts = new ArrayList<>();
        for (String secret : new String(System.in.readAllBytes(), StandardCharsets.UTF_8).split("\0")) {
            texts.add(URLEncoder.encode(secret, "UTF-8"));
            texts.add(new URI("https", "user:" + secret, "example.test", -1, null, null, null).toASCIIString());
            texts.add(Base64.getMimeEncoder().encodeToString(("u".repeat(50) + secret).getBytes(StandardCharsets.UTF_8)));
            texts.add(new String(secret.getBytes(StandardCharsets.US_ASCII), StandardCharsets.US_ASCII));

            Properties properties = new Properties();
            properties.setProperty("key", secret);
            ByteArrayOutputStream out = new ByteArrayOutputStream();
            properties.store(out, null);
            texts.add(out.toString("UTF-8"));
            out.reset();
            properties.storeToXML(out, null);
            texts.add(out.toString("UTF-8"));
            out.reset();

            XMLStreamWriter xml = XMLOutputFactory.newInstance().createXMLStreamWriter(out, "US-ASCII");
            xml.writeStartElement("property");
            xml.writeAttribute("value", secret);
            xml.writeEndElement();
            xml.close();
            texts.add(out.toString("UTF-8"));
        }
        System.out.write(String.join("\0", texts).getBytes(StandardCharsets.UTF_8));
        System.out.flush();
    }
}
