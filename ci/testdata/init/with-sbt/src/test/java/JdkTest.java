public class JdkTest {
    @org.junit.Test
    public void isThatOfTheAxis() {
        org.junit.Assert.assertEquals(System.getenv("MATRIX_JDK"), System.getProperty("java.specification.version"));
    }
}
