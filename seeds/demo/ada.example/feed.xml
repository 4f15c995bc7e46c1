<?xml version="1.0"?>
<rss version="2.0"><channel>
<title>Ada’s hives</title>
<link>http://ada.example/</link>
<item><title>Wintering the hives</title><link>http://ada.example/wintering</link><pubDate>{9 days ago}</pubDate></item>
<item><title>The last honey</title><link>http://ada.example/honey</link><pubDate>{110 days ago}</pubDate></item>
</channel></rss>
