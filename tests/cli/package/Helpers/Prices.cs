public static class Prices
{
    public static int Markup(int price) => price + 10;
}
