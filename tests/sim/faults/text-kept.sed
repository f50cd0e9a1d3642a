# gateway/pipeline/broadcast.c: the text encoders keep what they learnt in a private turn.
/text_pool_clear/d
